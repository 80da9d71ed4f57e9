"""A stand-in for the Hugging Face Hub, on the loopback address."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import unquote

from huggingface_hub import constants

from keras_sscls.pretrained.checkpoint import ALIASES


class Hub:
    """`downloads` has the name of each file that it has sent."""

    def __init__(self, cache):
        self.cache, self.downloads, self.gated, self.is_up = cache, [], set(), True
        self.commits, self.refs = {}, {}

    def add(self, repository, folder, ref="main", commit=None):
        """Commit the folder's files as they now are."""
        files = {path.name: path.read_bytes() for path in folder.iterdir()}
        commit = commit or hashlib.sha1(f"{repository} {len(self.commits)}".encode()).hexdigest()
        self.commits[repository, commit], self.refs[repository, ref] = files, commit
        return commit

    def add_alias(self, alias, folder):
        repository, _, commit = ALIASES[alias].removeprefix("hf://").partition("@")
        self.add(repository, folder, commit=commit)

    def answer(self, path):
        """A status, headers and a body."""
        if not self.is_up:
            return 503, {}, b""
        if found := re.match(r"/api/models/(.+)/discussions", path):
            numbers = [ref[8:] for name, ref in self.refs if name == found[1] and "/pr/" in ref]
            listed = [_pull_request(found[1], int(number)) for number in numbers]
            return 200, {}, json.dumps({"discussions": listed, "count": 0, "start": 0}).encode()
        if not (found := re.match(r"/(.+?)/resolve/(.+?)/(.+)", path)):
            return 404, {}, b""
        repository, ref, name = map(unquote, found.groups())
        commit = self.refs.get((repository, ref), ref)
        if repository in self.gated:
            return 401, {"X-Error-Code": "GatedRepo"}, b""
        if not any(repository == known for known, _ in self.commits):
            return 401, {"X-Error-Code": "RepoNotFound"}, b""
        if (repository, commit) not in self.commits:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        if (content := self.commits[repository, commit].get(name)) is None:
            return 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}, b""
        return 200, {"X-Repo-Commit": commit, "ETag": hashlib.sha1(content).hexdigest()}, content


@contextmanager
def serving(cache):
    """Within, this process knows no other Hub, and no other cache."""
    hub = Hub(cache)

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            status, headers, body = hub.answer(self.path)
            self.send_response(status)
            for header in {**headers, "Content-Length": str(len(body))}.items():
                self.send_header(*header)
            self.end_headers()
            return body

        def do_GET(self):
            hub.downloads += [self.path.rpartition("/")[2]] * ("/resolve/" in self.path)
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        with mock.patch.multiple(
            constants,
            ENDPOINT=url,
            HUGGINGFACE_CO_URL_TEMPLATE=url + "/{repo_id}/resolve/{revision}/{filename}",
            HF_HUB_CACHE=str(cache),
            HF_HUB_OFFLINE=False,
        ):
            yield hub
        server.shutdown()


def _pull_request(repository, number):
    return {
        "num": number,
        "title": "Adding `safetensors` variant of this model",
        "status": "open",
        "repo": {"name": repository, "type": "model"},
        "author": {"name": "SFconvertbot"},
        "isPullRequest": True,
        "createdAt": "2023-04-01T00:00:00.000Z",
    }
