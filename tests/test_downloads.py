import hashlib
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from offrepro.core.errors import UserError
from offrepro.study.datasets import fetch

CONTENT = b"one\ntwo\n"
DIGEST = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("OFFREPRO_DATA", raising=False)
    monkeypatch.setenv("OFFREPRO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def faults():
    """The statuses that the server answers before it serves the file."""
    return []


@pytest.fixture
def served(tmp_path, faults, monkeypatch):
    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            return self.send_error(faults.pop(0)) if faults else super().do_GET()

    monkeypatch.setattr("urllib3.util.Retry.get_backoff_time", lambda _: 0)
    (tmp_path / "list.txt").write_bytes(CONTENT)
    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield {"toy/list.txt": (DIGEST, f"http://127.0.0.1:{server.server_port}/list.txt")}
    server.shutdown()


def cached_files(cache):
    return [path for path in cache.rglob("*") if path.is_file()]


def test_a_file_is_downloaded_once(cache, served, tmp_path):
    assert fetch("toy/list.txt", served).read_bytes() == CONTENT
    (tmp_path / "list.txt").unlink()
    assert fetch("toy/list.txt", served).read_bytes() == CONTENT


def test_a_damaged_download_is_not_kept(cache, served, tmp_path):
    (tmp_path / "list.txt").write_bytes(CONTENT[:3])
    with pytest.raises(UserError, match="damaged"):
        fetch("toy/list.txt", served)
    assert not cached_files(cache)


def test_a_damaged_cache_is_replaced(cache, served):
    fetch("toy/list.txt", served).write_bytes(b"junk")
    assert fetch("toy/list.txt", served).read_bytes() == CONTENT


def test_a_busy_server_is_asked_again(cache, served, faults):
    faults += [429, 500, 503]
    assert fetch("toy/list.txt", served).read_bytes() == CONTENT


@pytest.mark.parametrize("statuses, advice", [([404], "404. The file has moved"), ([502] * 5, "502. Try again later")])
def test_a_refusal_names_its_status(cache, served, faults, statuses, advice):
    faults += statuses
    with pytest.raises(UserError, match=advice):
        fetch("toy/list.txt", served)
    assert not faults and not cached_files(cache)


def test_no_network_names_the_fix(cache):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="OFFREPRO_DATA"):
            fetch("toy/list.txt", {"toy/list.txt": (DIGEST, f"http://127.0.0.1:{silent.getsockname()[1]}/")})
    assert not cached_files(cache)


def test_a_local_folder_is_checked_too(served, tmp_path, monkeypatch):
    monkeypatch.setenv("OFFREPRO_DATA", str(tmp_path))
    assert fetch("list.txt", {"list.txt": (DIGEST, "")}) == tmp_path / "list.txt"
    with pytest.raises(UserError, match="differs from the pinned file"):
        fetch("list.txt", {"list.txt": ("0" * 64, "")})
