import json
import os
import subprocess
import sys
import urllib.error
import urllib.request

import pytest
from websockets.sync.client import connect


class Server:
    def __init__(self, folder, *flags):
        self.temp = folder / "temp"
        self.temp.mkdir()
        serve = [sys.executable, "-m", "curator_tui", "serve", "--port=0", "--allow-unconfined"]
        self.process = subprocess.Popen(
            [*serve, *flags],
            cwd=folder,
            env=os.environ | {"TMPDIR": str(self.temp), "CURATOR_HOME": str(folder)},
            stderr=subprocess.PIPE,
            text=True,
        )
        first_line = self.process.stderr.readline()
        assert first_line.startswith("Serving on "), first_line + self.process.stderr.read()
        self.url = first_line.split()[2]

    def request(self, path, body=None, **headers):
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = direct.open(urllib.request.Request(self.url + path, data, headers))
        except urllib.error.HTTPError as error:
            response = error
        with response:
            text = response.read().decode()
            is_json = response.headers.get_content_type() == "application/json"
            return response.status, json.loads(text) if is_json else text

    def socket(self, **options):
        url = self.url.replace("http", "ws") + "/ws"
        return connect(url, proxy=None, open_timeout=120, ping_timeout=None, **options)

    def stop(self):
        self.process.terminate()
        errors = self.process.stderr.read()
        self.process.wait()
        assert "Traceback" not in errors, errors


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"))
    yield running
    running.stop()


@pytest.fixture
def serve(tmp_path):
    started = []
    yield lambda *flags: started.append(Server(tmp_path, *flags)) or started[-1]
    for running in started:
        running.stop()
