"""What a user would write without offrepro.

Each peer takes the folder of trained models, loads what it needs, and returns a function from texts and labels to one
result for each text. Imports are local, so that a peer's process pays only for its own.
"""

import csv
import json
import re
from itertools import count, islice

FASTTEXT = {"minn": 2, "maxn": 5, "wordNgrams": 2, "lr": 0.5, "dim": 50, "bucket": 500_000, "thread": 2, "verbose": 0}
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def file_to_file(peer, folder, source, out):
    """Stream a CSV file through a peer. One that trains or evaluates gets all rows at once."""
    run, size = globals()[peer](folder), None if peer.endswith(("training", "tuning", "report")) else 20_000
    with open(source, newline="") as reading, open(out, "w", newline="") as writing:
        rows, writer = islice(csv.reader(reading), 1, None), csv.writer(writing)
        while batch := list(islice(rows, size)):
            results = run([row[0] for row in batch], [int(row[1]) for row in batch])
            writer.writerows([*row, result] for row, result in zip(batch, results or (), strict=False))


def emoji_and_wordsegment(folder):
    import emoji
    import wordsegment

    def clean(text):
        text = re.sub(r"#(\w+)", lambda tag: "#" + " ".join(wordsegment.segment(tag[1][:250])), emoji.demojize(text))
        words = re.sub(r"([^\w\s]{3})[^\w\s]+", r"\1", re.sub(r"https?://\S+|URL", "HTTP", text)).split()
        marks = ("<all_cap> " if w.isupper() else "<has_cap> " if w != w.lower() else "" for w in words)
        return " ".join(mark + word.lower() for mark, word in zip(marks, words, strict=True))

    wordsegment.load()
    return lambda texts, labels: list(map(clean, texts))


def arabic_re_loop(folder):
    with open(f"{folder}/stop_words.json") as stream:
        stop_words, letters = set(json.load(stream)), str.maketrans("أإآىة", "ااايه")

    def clean(text):
        text = re.sub(r"https?://\S+|@\w+|[\u064b-\u065f\u0640]", "", text).translate(letters)
        text = re.sub(r"(.)\1\1+", r"\1", re.sub(r"\d+", " @number ", text))
        return " ".join(word for word in re.findall(r"[ء-ي]+|@number", text) if word not in stop_words)

    return lambda texts, labels: list(map(clean, texts))


def datasketch(folder):
    from datasketch import MinHash, MinHashLSH

    index = MinHashLSH(threshold=0.8, num_perm=128)

    def distinct(texts, labels):
        kept = []
        for sketch in MinHash.generator(({w.encode() for w in text.split()} for text in texts), num_perm=128):
            kept.append(not index.query(sketch))
            if kept[-1]:
                index.insert(len(index.keys), sketch)
        return kept

    return distinct


def rensa(folder):
    from rensa import RMinHashDeduplicator

    index, keys = RMinHashDeduplicator(threshold=0.8, num_perm=128, use_lsh=True), map(str, count())
    return lambda texts, labels: index.add_pairs((next(keys), text.split()) for text in texts)


def after_cleaning(distinct, folder):
    clean = arabic_re_loop(folder)
    return lambda texts, labels: distinct(clean(texts, labels), labels)


def re_and_datasketch(folder):
    return after_cleaning(datasketch(folder), folder)


def re_and_rensa(folder):
    return after_cleaning(rensa(folder), folder)


def rules_re_loop(folder):
    with open(f"{folder}/patterns.json") as stream:
        searches = [(re.compile(pattern).search, cased) for pattern, cased in json.load(stream)]

    def votes(text):
        lower = text.lower()
        return [bool(search(text if cased else lower)) for search, cased in searches]

    return lambda texts, labels: list(map(votes, texts))


def snorkel_applier(folder):
    from bench_rules import row_by_row_functions, through_snorkel

    from offrepro.weak_supervision import blog_rules

    functions = row_by_row_functions(blog_rules())
    return lambda texts, labels: through_snorkel(functions, texts).tolist()


def one_line(text):
    return " ".join(text.lower().split())


def fit_fasttext(folder, texts, labels, epochs=25):
    import fasttext

    with open(f"{folder}/fasttext.txt", "w") as stream:
        stream.writelines(f"__label__{label} {one_line(text)}\n" for text, label in zip(texts, labels, strict=True))
    return fasttext.train_supervised(f"{folder}/fasttext.txt", epoch=epochs, **FASTTEXT)


def fasttext_scores(model, texts):
    labels, scores = model.predict(list(map(one_line, texts)))
    return [score[0] if label[0] == "__label__1" else 1 - score[0] for label, score in zip(labels, scores, strict=True)]


def fasttext_training(folder):
    return lambda texts, labels: fit_fasttext(folder, texts, labels).save_model(f"{folder}/trained.bin")


def fasttext(folder):
    from fasttext import load_model

    model = load_model(f"{folder}/fasttext.bin")
    return lambda texts, labels: fasttext_scores(model, texts)


def fasttext_word_by_word(folder):
    score = fasttext(folder)

    def explain(text):
        words = text.split()
        scores = score([" ".join(words[:n] + words[n + 1 :]) for n in range(len(words) + 1)], None)
        return sorted(zip(scores, words, strict=False))[:3]

    return lambda texts, labels: list(map(explain, texts))


def fasttext_report(folder):
    from sklearn.metrics import classification_report, precision_recall_curve

    score = fasttext(folder)

    def report(texts, labels):
        scores = score(texts, labels)
        precision_recall_curve(labels, scores)
        classification_report(labels, [int(p >= 0.5) for p in scores], zero_division=0)

    return report


def tfidf_training(folder):
    import joblib

    def train(texts, labels):
        joblib.load(f"{folder}/untrained_tfidf.pkl").fit(texts, labels)

    return train


def tfidf(folder):
    import joblib

    model = joblib.load(f"{folder}/tfidf.pkl")
    return lambda texts, labels: model.predict_proba(texts)[:, 1].tolist()


def alt_profanity_check(folder):
    from profanity_check import predict_prob

    return lambda texts, labels: predict_prob(texts).tolist()


def toxic_bert(folder):
    from offrepro.ready.teacher import run_toxic_bert

    run_toxic_bert(["loads the model"])
    return lambda texts, labels: run_toxic_bert(texts)[:, 0].tolist()


def our_precision():
    """bfloat16 where ours uses it."""
    import torch

    from offrepro.models.training import fast_dtype

    return torch.autocast("cpu", torch.bfloat16, enabled=fast_dtype() == torch.bfloat16)


def plain_transformer(name):
    """A classifier, and a function that encodes a batch for it, with dynamic padding."""
    from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    reader, model = AutoTokenizer.from_pretrained(name), AutoModelForSequenceClassification.from_pretrained(name)
    return model, lambda texts: reader(texts, padding=True, truncation=True, max_length=128, return_tensors="pt")


def plain_predictions(model, encode, texts):
    import torch

    with torch.no_grad(), our_precision():
        batches = [model.eval()(**encode(texts[start : start + 32])).logits for start in range(0, len(texts), 32)]
    return torch.cat(batches).argmax(1).tolist()


def plain_fine_tuning(name, texts, labels, rate):
    """One epoch of a usual transformers loop. Returns what `plain_transformer` does."""
    import torch
    from transformers import get_linear_schedule_with_warmup

    torch.manual_seed(0)
    (model, encode), steps = plain_transformer(name), -(-len(texts) // 32)
    optimiser = torch.optim.AdamW(model.train().parameters(), rate, weight_decay=0)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 10, steps)
    for start in range(0, len(texts), 32):
        targets = torch.tensor(labels[start : start + 32]).long()
        with our_precision():
            loss = model(**encode(texts[start : start + 32]), labels=targets).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    return model, encode


def transformers_tuning(folder):
    def train(texts, labels):
        plain_fine_tuning(MINILM, texts, labels, 3e-5)

    return train


def transformers_loop(folder):
    model, encode = plain_transformer(MINILM)
    return lambda texts, labels: plain_predictions(model, encode, texts)
