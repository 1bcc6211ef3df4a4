"""Small web servers of the tests' own: a page's origin, and a stand-in for the model hub."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

COMMIT = "1" * 40


@contextmanager
def site(host, files, tls=None):
    """Serves `files`, a map of path to bytes, and gives its origin. `tls` is an `SSLContext`."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            body = files.get(urlsplit(self.path).path)
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            return body or b""

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((host, 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://{host}:{server.server_port}"
        finally:
            server.shutdown()


def hub_files(repo, folder):
    """The paths at which the Hugging Face hub would offer `folder` as `repo`."""
    files, tree = {}, []
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        path, content = file.relative_to(folder).as_posix(), file.read_bytes()
        files[f"/{repo}/resolve/{COMMIT}/{path}"] = content
        lfs = {"oid": hashlib.sha256(content).hexdigest()}
        tree.append({"type": "file", "path": path, "size": len(content), "lfs": lfs})
    return files | {
        f"/api/models/{repo}/revision/main": json.dumps({"id": repo, "sha": COMMIT}).encode(),
        f"/api/models/{repo}/tree/{COMMIT}": json.dumps(tree).encode(),
    }
