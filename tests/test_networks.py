"""Fine-tuning: damaged models, interruptions, shared threads, and what the cache knows a model by."""

import gzip
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from offrepro.core.errors import UserError
from offrepro.core.parallel import parallel_map
from offrepro.core.sample import sample_corpus
from offrepro.models import training, transformer
from offrepro.models.fine_tuning import fine_tuner
from offrepro.models.transformer import TINY_BERT, SentenceEncoder, pretrained
from offrepro.models.word_vectors import WordVectorEncoder

ROWS = sample_corpus(size=64)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OFFREPRO_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path):
    for kind in ["AutoModel", "AutoTokenizer"]:
        pretrained(kind, TINY_BERT).save_pretrained(tmp_path / "tiny")
    return tmp_path / "tiny"


def tuned_scores(seed=0, name=TINY_BERT):
    model = fine_tuner(str(name), learning_rate=1e-3, epochs=2, batch_size=16, seed=seed)
    return model.fit(ROWS.texts, ROWS.labels).scores(ROWS.texts).tolist()


def test_a_folder_without_a_tokenizer_is_refused(folder):
    for path in folder.iterdir():
        if path.name not in ("config.json", "model.safetensors"):
            path.unlink()
    with pytest.raises(UserError, match="no tokenizer files"):
        tuned_scores(name=folder)


@pytest.mark.parametrize("kept_bytes", [0, 20, 1_000_000])
def test_truncated_weights_are_named(folder, kept_bytes):
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:kept_bytes])
    with pytest.raises(UserError, match="weights .* are damaged"):
        tuned_scores(name=folder)


def test_threads_do_not_share_random_numbers():
    seeds = [0, 1, 2]
    assert list(parallel_map(tuned_scores, seeds, workers=3, threads=True)) == list(map(tuned_scores, seeds))


def interrupt(monkeypatch, at_step):
    """Start a fit that saves after every step, and stop it."""
    update = training._Training.update

    def update_or_stop(self, rate_factor):
        if self.step == at_step:
            raise KeyboardInterrupt
        update(self, rate_factor)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(training._Training, "update", update_or_stop)
        tuned_scores()


def test_a_stopped_fit_resumes_to_the_same_model(monkeypatch, capsys, cache):
    expected = tuned_scores()
    interrupt(monkeypatch, at_step=5)
    assert tuned_scores() == expected
    assert "from step 5" in capsys.readouterr().err and not list(cache.glob("checkpoint-*"))


def test_a_checkpoint_belongs_to_its_device(monkeypatch):
    monkeypatch.setattr(training, "Checkpoint", spy := Mock(wraps=training.Checkpoint))
    tuned_scores()
    (identity,) = spy.call_args.args
    assert {training.device(), str(training.fast_dtype())} <= {part for part in identity if isinstance(part, str)}


def test_only_the_cpu_gets_the_quick_dropout(monkeypatch):
    monkeypatch.setattr(torch.Tensor, "random_", lambda *_: pytest.fail("random_ was called"))
    assert transformer._Dropout(0.5)(torch.ones(2, 8, device="meta")).shape == (2, 8)


def test_cached_features_follow_the_weights(folder):
    before = SentenceEncoder(str(folder)).transform(["one text"])
    model = pretrained("AutoModel", TINY_BERT)
    model.embeddings.word_embeddings.weight.data.neg_()
    model.save_pretrained(folder)
    transformer._frozen.cache_clear()  # as in a new process
    assert not np.allclose(SentenceEncoder(str(folder)).transform(["one text"]), before)


def test_cached_features_follow_the_revision_and_the_precision(monkeypatch):
    identities = []
    for precision in [torch.float32, torch.bfloat16]:
        monkeypatch.setattr(transformer, "fast_dtype", lambda precision=precision: precision)
        identities.append(transformer.model_identity(TINY_BERT))
    assert identities[0] != identities[1] and len(identities[0][1]) == 40  # a commit's hash


def test_a_vector_file_may_be_compressed_and_repeat_a_word(tmp_path):
    entries = [(b"a", [1, 0]), (b"a", [5, 5]), (b"b", [-1, 0])]
    body = b"".join(word + b" " + np.array(vector, np.float32).tobytes() for word, vector in entries)
    (tmp_path / "vectors.bin.gz").write_bytes(gzip.compress(b"3 2\n" + body))
    features = WordVectorEncoder(tmp_path / "vectors.bin.gz").transform(["b a unknown"])
    assert features.table[features.tokens].tolist() == [[-1, 0], [1, 0], [0, 0]]
