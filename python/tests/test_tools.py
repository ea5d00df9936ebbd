import json
import signal
import subprocess
import sys
import urllib.request

import anygame
import pytest
from conftest import COMMAND, GAMES, command, python


def test_solve_proves_values_and_its_line_plays():
    state = anygame.load("tictactoe").initial_state().play("mark(2,2)").play("mark(1,2)")
    solution = anygame.solve(state, 600)
    for step in solution.line:
        state = state.play(step)
    assert solution.is_solved and solution.goals == state.goals == [100, 0]
    assert anygame.solve(GAMES / "kuhn.hrf", 600).goals[0] == pytest.approx(48.6111, abs=1e-3)
    assert not anygame.solve("connectfour", 0.05).is_solved


def test_check_reads_rules_that_do_not_load():
    report = anygame.check(rules="role(a)\ninit(control(a)\nlegal(go)")
    assert [finding.line for finding in report.errors] == [2] and "not played" in str(report)
    for game in ("tictactoe", anygame.load("tictactoe")):
        report = anygame.check(game, seconds=60)
        assert (report.findings, report.positions, report.is_exhaustive) == ([], 5478, True)


def test_the_command_serves_the_web_app_and_ends_at_ctrl_c(tmp_path):
    assert command("--version").stdout == f"anygame {anygame.__version__}\n"
    assert (command("show", "nothing").returncode, command("nothing").returncode) == (1, 2)
    with subprocess.Popen([COMMAND, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE, cwd=tmp_path) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"<title>" in opener.open(url).read()
            assert b"wuzifei" in opener.open(url + "api/games").read()
        finally:
            server.terminate()


def test_the_command_does_not_import_numpy():
    assert python("import sys, anygame.__main__; print('numpy' in sys.modules)").stdout == "False\n"
    assert all(hasattr(anygame, name) for name in anygame.__all__)


@pytest.mark.skipif(sys.platform == "win32", reason="a signal cannot be sent there")
@pytest.mark.parametrize(
    "call",
    [
        "anygame.solve(game, 1e6)",
        "anygame.match(game, ['mcts', 'mcts'], play_clock=1e6)",
        "anygame.match(game, [lambda state, legal: time.sleep(1e6), 'random'], play_clock=1e6)",
        "anygame.series(game, ['random', 'random'], 16_000_000)",
        "anygame.tournament(game, ['mcts', 'uct'], play_clock=1e6)",
        "anygame.self_play(game, lambda o, legal, role: (legal, o[:, :2]), 100_000, 10_000)",
        "anygame.gymnasium.env(game, 'mcts', role=1, play_clock=1e6).reset()",
        "anygame.load('chess', data=sys.argv[1])",
    ],
)
def test_a_long_call_frees_the_gil_and_answers_ctrl_c(call, tmp_path):
    """Only a thread that has the GIL can send the signal."""
    code = f"""
import os, signal, sys, threading, time, anygame, anygame.gymnasium
signal.signal(signal.SIGINT, signal.default_int_handler)
game = anygame.load("wuzifei")
game.facts
try:
    threading.Timer(0.3, os.kill, (os.getpid(), {signal.SIGINT.value})).start()
    {call}
except KeyboardInterrupt:
    print("stopped", len(game.initial_state().legal_moves()) > 0)
"""
    done = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True, timeout=300)
    assert (done.stdout, done.stderr) == ("stopped True\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's switch against generated code")
def test_a_system_that_refuses_generated_code_is_reported(tmp_path):
    refuse = "import ctypes, sys; ctypes.CDLL(None).prctl(65, 1, 0, 0, 0) and sys.exit(77); import anygame.__main__; "
    done = python(refuse + "print(anygame.load('tictactoe').kernel)")
    if done.returncode == 77:
        pytest.skip("this Linux is older than 6.3")
    assert done.stdout == "portable\n" and "AnygameWarning: games run on the portable kernel" in done.stderr
    done = python(refuse + "sys.argv = 'anygame bench tictactoe --seconds 0.05'.split(); anygame.__main__.main()")
    assert done.stderr.count("portable kernel") == 1
