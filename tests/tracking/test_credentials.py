import base64
import hashlib
import io
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from zipfile import ZipFile

import pypdf
import pytest

from studies import Folder, clfbench, table

CONTENT = table().to_csv(index=False).encode()
SECRETS = USER, PASSWORD, TOKEN = "someuser77", "hunter2secret", "tok3nsecret"
HEADER = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
REMOTE = """\
from sklearn.naive_bayes import GaussianNB


class Remote(GaussianNB):
    def __init__(self, endpoint=None):
        super().__init__()
        self.endpoint = endpoint
"""


class Handler(BaseHTTPRequestHandler):
    """Serves the data to those who have the credentials, and turns MLflow away."""

    def do_GET(self):
        self.server.paths.append(self.path)
        if self.path != f"/data.csv?token={TOKEN}" or self.headers["Authorization"] != f"Basic {HEADER}":
            self.send_error(403)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(CONTENT)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths = []
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def readable(name, content):
    """The file, and whatever is packed inside it."""
    yield name, content
    if name.endswith(".pdf"):
        pages = pypdf.PdfReader(io.BytesIO(content)).pages
        yield name, "".join(page.extract_text() for page in pages).replace("\n", "").encode()
    if name.endswith(".zip"):
        with ZipFile(io.BytesIO(content)) as zipped:
            for member in zipped.namelist():
                yield from readable(f"{name}/{member}", zipped.read(member))


def test_no_credentials_reach_any_file_or_message(server, tmp_path):
    host = f"127.0.0.1:{server.server_port}"
    address = f"http://{USER}:{PASSWORD}@{host}"
    entry = {"url": f"{address}/data.csv?token={TOKEN}", "sha256": hashlib.sha256(CONTENT).hexdigest()}
    folder = Folder.small(tmp_path, datasets={"d": entry | {"target": "outcome"}}, mlflow={"uri": address})
    (tmp_path / "remote.py").write_text(REMOTE)
    folder.study["classifiers"]["remote"] = {"class": "remote.Remote", "params": {"endpoint": f"{address}?k={TOKEN}"}}
    options = {"env": os.environ | {"no_proxy": "127.0.0.1"}}

    said = [folder.run("--verbose", status=1, **options)]
    assert f"logging it to http://{host} failed" in said[0].stderr
    for words in (["runs"], ["diff", 1, 1], ["export", "--with-data"], ["verify"]):
        said.append(clfbench(*words, cwd=tmp_path, **options))
    assert [path.startswith("/api/2.0/mlflow") for path in server.paths] == [False, True]

    (tmp_path / "config.yaml").unlink()
    texts = [("output", (done.stdout + done.stderr).encode()) for done in said]
    texts += [it for file in tmp_path.rglob("*") if file.is_file() for it in readable(str(file), file.read_bytes())]
    assert any(name.endswith(".zip/config.yaml") and host.encode() in text for name, text in texts)
    assert not {name for name, text in texts for secret in (*SECRETS, HEADER) if secret.encode() in text}
