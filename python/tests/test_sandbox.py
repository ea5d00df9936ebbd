"""Python players on a course's server. Each hostile one is bounded, and aims only at what its test has set up."""

import base64
import json
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")

ANYGAME = str(Path(sys.executable).with_name("anygame"))


class Server:
    def __init__(self, data):
        self.data = data
        options = ["--accounts", "--port", "0", "--data", data, "--player-memory", "256", "--json"]
        self.process = subprocess.Popen([ANYGAME, "serve", *options], stdout=subprocess.PIPE)
        self.url = json.loads(self.process.stdout.readline())["url"]
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
        invitation = subprocess.check_output([ANYGAME, "invite", "teacher", "--teacher", "--data", data, "--json"])
        self.ask("join", {"key": json.loads(invitation)["link"].split("#")[1], "password": "correct horse"})

    def ask(self, path, body=None):
        with self.opener.open(f"{self.url}api/{path}", body and json.dumps(body).encode()) as reply:
            return json.load(reply)

    def upload(self, files, assignment=None):
        encoded = [{"path": name, "content": base64.b64encode(text.encode()).decode()} for name, text in files.items()]
        return self.ask("submissions", {"files": encoded, "assignment": assignment})["id"]

    def trial(self, files):
        version = self.upload(files)
        for _ in range(3000):
            if trial := self.ask(f"submissions/{version}")["trial"]:
                return trial
            time.sleep(0.05)
        raise TimeoutError


@pytest.fixture
def server(tmp_path):
    started = Server(tmp_path / "data")
    yield started
    started.process.kill()
    started.process.communicate()


def player(*lines):
    body = "".join(f"    {line}\n" for line in (*lines, "return legal[0]"))
    return {"player.py": f"import os, socket, subprocess, threading, time\ndef choose(state, legal):\n{body}"}


def test_a_player_has_its_own_files_and_numpy_and_its_exception_has_a_stack(server):
    helper = "import numpy\ndef think():\n    print(numpy.loadtxt('weights.txt').sum())\n    return 1 / 0\n"
    trial = server.trial({**player("import helper", "helper.think()"), "helper.py": helper, "weights.txt": "1 2"})
    assert "ZeroDivisionError" in trial["error"] and "helper.py" in trial["error"]
    first = server.ask(f"matches/{trial['match']}/output")["output"][0]
    assert first["step"] == 0 and first["text"].startswith("3.0\n")
    assert 'player.py", line 4, in choose' in first["text"] and 'helper.py", line 4, in think' in first["text"]
    assert server.trial(player("return None"))["error"].startswith("no-move")


def test_each_limit_gives_its_own_error_while_a_match_beside_has_no_late_move(server):
    terms = {"games": ["tictactoe"], "opponents": ["random"], "rounds": 1000, "play_clock": 2}
    assignment = server.ask("assignments", {"name": "Beside", "terms": terms})["id"]
    server.upload(player("time.sleep(0.05)"), assignment)
    store = server.data / "anygame.sqlite"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for lines, error in [
            ([f"open({str(store)!r}, 'rb').read()"], "it has no files but its own"),
            ([f"socket.create_connection({listener.getsockname()})"], "it has no network"),
            (["end = time.time() + 60", "while time.time() < end: pass"], "late at step 1"),
            (["for _ in range(1000): print('x' * 100_000)"], "it printed more than 16 MB"),
            (["kept = [b'x' * 10_000_000 for _ in range(80)]", "time.sleep(0.5)"], "256 MB of memory"),
            (["with open('big', 'wb') as file: [file.write(b'x' * 1_000_000) for _ in range(100)]"], "64 MB of disk"),
            (["for name in range(2000): open(str(name), 'w').close()"], "more than 1000 files"),
            (["if os.fork() == 0: os._exit(0)"], "it cannot start processes"),
            (["subprocess.run(['/bin/true'])"], "it cannot start processes"),
            (["for _ in range(40): threading.Thread(target=time.sleep, args=[5]).start()"], "more than 32 threads"),
        ]:
            assert error in (server.trial(player(*lines))["error"] or ""), lines
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    beside = server.ask(f"assignments/{assignment}")["own"]["latest"]
    assert store.exists() and beside["played"] > 0 and beside["grade"] is None and beside["errors"] == 0


def test_a_player_does_not_think_between_its_moves(server):
    ticker = "ticks = []\ndef tick():\n    for _ in range(2000): time.sleep(0.01); ticks.append(1)\n"
    files = player("print(len(ticks))")
    files["player.py"] += f"{ticker}threading.Thread(target=tick, daemon=True).start()\n"
    seats = {"x": {"kind": "program", "submission": server.upload(files)}, "o": {"kind": "person"}}
    created = server.ask("matches", {"game": "tictactoe", "seats": seats})
    path = f"matches/{created['match']['id']}"

    def await_step(step):
        assert any(server.ask(path)["step"] == step or time.sleep(0.05) for _ in range(3000))

    await_step(1)
    time.sleep(3)
    server.ask(f"{path}/moves", {"key": created["keys"]["o"], "step": 1, "move": "mark(3,3)"})
    await_step(3)
    before, after = (int(note["text"]) for note in server.ask(f"{path}/output")["output"])
    assert after - before < 150
