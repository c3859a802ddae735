"""What the benchmarks share."""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil

OFFREPRO = Path(sys.executable).with_name("offrepro")
_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)


def timed(function, *arguments, repeats=1):
    """A call's result, and its median time in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(*arguments)
        times.append(time.perf_counter() - start)
    return result, float(np.median(times))


def whole_process(*command):
    """A command's time in seconds, and the peak memory of it and its children in GB."""
    start, process, peak = time.perf_counter(), subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL), 0
    with ThreadPoolExecutor(1) as waiter:
        end = waiter.submit(lambda: (process.wait(), time.perf_counter()))
        while not wait([end], 0.1).done:
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(process.pid)
                peak = max(peak, sum(part.memory_info().rss for part in [parent, *parent.children(recursive=True)]))
    if process.returncode:
        sys.exit(f"Failed: {command}")
    return end.result()[1] - start, peak / 1e9


def in_a_process(function, *arguments):
    """`whole_process` for a function of a benchmark module, with string arguments."""
    call = f"from {function.__module__} import {function.__name__} as f; f(*sys.argv[1:])"
    code = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); {call}"
    return whole_process(sys.executable, "-c", code, *arguments)


def versus(job, rows, seconds, peer, peer_rows, peer_seconds, target=None, check=None):
    """A table row of two rates. A slow peer may be timed on fewer rows."""
    ours, theirs = rows / seconds, peer_rows / peer_seconds
    rates = {
        "ours, rows/s": round(ours),
        "peer": peer,
        "peer, rows/s": round(theirs),
        "ratio": f"{ours / theirs:,.1f}x",
    }
    return {"job": job, "rows": rows, **rates, "target": target, "check": check}


def repeated_file(texts, rows, name):
    """A CSV file of `rows` texts, cycling through `texts`."""
    block = pl.DataFrame({"text": texts})
    with open(SCRATCH / name, "wb") as stream:
        for start in range(0, rows, len(block)):
            block.head(rows - start).write_csv(stream, include_header=not start)
    return SCRATCH / name
