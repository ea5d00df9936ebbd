import json
import shutil
import subprocess
import time
from contextlib import ExitStack

import anygame
import pytest
from conftest import COMMAND, GAMES, command, each_kind, python

PLAYER = """
import anygame
from helper import pick

class Last(anygame.Player):
    def choose(self, state, legal):
        print("thinking")
        assert len(state.observation()) == len(self.game.facts) and state.legal_moves
        return pick(legal)
"""


class Careful(anygame.Player):
    """Checks all that it is told."""

    def start(self):
        self.state = self.game.initial_state()

    def observe(self, moves):
        self.state = self.state.play(moves)

    def choose(self, state, legal):
        assert 0 < self.time_left() <= 30
        assert len(state.observation()) == len(self.game.facts)
        if self.game.is_hidden:
            assert isinstance(state, anygame.View) and state.legal_mask().sum() == len(legal) and state.history
        else:
            assert state == self.state and state.legal_moves(self.role) == legal
        return self.random.choice(legal)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "last.py").write_text(PLAYER)
    (tmp_path / "helper.py").write_text("def pick(legal): return legal[-1]")
    return tmp_path


@each_kind
def test_a_class_plays_every_kind_of_game_and_a_seed_repeats_the_match(name):
    game = anygame.load(name)
    one, two = (anygame.series(game, [Careful()] * len(game.players), 4, play_clock=30, seed=1) for _ in range(2))
    assert one == two and all(match.errors == [] and match.state.goals == match.goals for match in one.matches)


@each_kind
def test_a_class_is_served_over_every_protocol(name, capfd):
    game = anygame.load(name)
    with anygame.PlayerServer(Careful, port=0) as server:
        match = anygame.match(game, [server.url] * len(game.players), play_clock=30)
        with pytest.raises(OSError, match="cannot listen"):
            anygame.PlayerServer(Careful, port=int(server.url.rpartition(":")[2]))
    assert match.errors == [] and match.state.is_over and capfd.readouterr().err == ""
    assert anygame.match(game, [server.url] * len(game.players)).errors[0].kind == "unreachable"


def test_errors_are_recorded_with_their_lines_and_warned_of():
    def faulty(state, legal):
        if len(legal) == 5:
            time.sleep(0.5)
        return {9: lambda: 1 / 0, 7: lambda: "mark(9,9)", 5: lambda: legal[0]}.get(len(legal), lambda: None)()

    with pytest.warns(anygame.AnygameWarning, match="(?s)faulty raised.*ZeroDivisionError"):
        match = anygame.match("tictactoe", [faulty, "random"], play_clock=0.4, seed=0)
    crash, illegal, late = match.errors[:3]
    assert [error.kind for error in (crash, illegal, late)] == ["crashed", "illegal", "late"]
    assert crash.detail.startswith("ZeroDivisionError") and "test_players.py, line" in crash.detail
    assert illegal.reply == "mark(9,9)" and match.players == {"x": "faulty", "o": "random"}


@pytest.mark.parametrize(
    ("players", "words"),
    [(["best"], "2 player"), ("best", "2 player"), (["bets", "random"], "no player called"), ([3, 4], "a player is")],
)
def test_wrong_players_are_explained(players, words):
    with pytest.raises((TypeError, ValueError), match=words):
        anygame.match("tictactoe", players)


def test_a_series_does_not_count_repeats_as_evidence():
    result = anygame.series("tictactoe", [lambda state, legal: legal[0]] * 2, 50)
    low, high = result.scores[0].share_interval
    assert result.distinct_matches == 2 and high - low > 0.7 and "2 of them distinct" in str(result)


def test_a_tournament_rates_objects_beside_built_in_players():
    players = {"mine": Careful, "search": "mcts:playouts=2000", "first": lambda state, legal: legal[0]}
    table = anygame.tournament(["connectfour", GAMES / "trio.hrf"], players, rounds=3, play_clock=30, seed=0)
    assert table.rows[0].name == "search" and sorted(table.by_game) == ["connectfour", "trio"]
    assert not any(row.errors for row in table.rows) and str(table).count("±") == 3
    with pytest.raises(ValueError, match="two players are called"):
        anygame.tournament("tictactoe", [Careful, Careful])
    with pytest.raises(ValueError, match="swiss"):
        anygame.tournament("tictactoe", [Careful, "random"], format="league")


@pytest.mark.parametrize("game", ["tictactoe", "kuhn", GAMES / "roshambo.kif", GAMES / "doors.kif"])
def test_a_file_plays_on_the_command_line(folder, game):
    players = [f"python:{folder}/last.py"] * len(anygame.load(game).players)
    done = command("match", game, *players, "--json", "--play-clock", 30, "--start-clock", 60)
    assert json.loads(done.stdout)["errors"] == [] and "thinking" in done.stderr


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("def choose(state, legal):\n    return 1 / 0", "crashed", "division by zero (bad.py, line 2)"),
        ("def choose(state, legal): return 'mark(9,9)'", "illegal", "not legal"),
        ("import os\ndef choose(state, legal): os._exit(3)", "crashed", "its process ended"),
        ("def choose(state, legal)", "crashed", "SyntaxError"),
        ("", "crashed", "no class with a method choose"),
        ("class A:\n def choose(): pass\nclass B:\n def choose(): pass", "crashed", "class=A"),
    ],
)
def test_a_bad_file_gets_the_right_error(tmp_path, text, kind, words):
    (tmp_path / "bad.py").write_text(text)
    done = command("match", "tictactoe", "python:bad.py", "random", "--json", "--play-clock", 30, cwd=tmp_path)
    errors = json.loads(done.stdout)["errors"]
    assert len(errors) >= 3 and all(error["kind"] == kind and words in error["detail"] for error in errors)


def test_a_file_enters_a_tournament_that_can_be_resumed(folder):
    plan = 'name = "t"\ngames = ["tictactoe"]\nplay_clock = 30\nplayers = ["random", "python:{}"]'
    (folder / "t.toml").write_text(plan.format("last.py,class=Last"))
    first, second = (json.loads(command("tournament", folder / "t.toml", "--json").stdout) for _ in range(2))
    assert (first["played"], second["played"]) == (2, 0) and not any(row["errors"] for row in first["standings"])
    (folder / "last.py").write_text("def (")
    (folder / "t.toml").write_text(plan.format("last.py").replace('"t"', '"u"'))
    assert "does not parse" in command("tournament", folder / "t.toml").stderr


@pytest.mark.skipif(shutil.which("nats-server") is None, reason="it needs nats-server")
def test_a_file_travels_to_a_worker_that_allows_python(tmp_path):
    (tmp_path / "first.py").write_text("def choose(state, legal): return legal[0]")
    plan = 'name = "n"\ngames = ["kuhn"]\nplay_clock = 30\nplayers = ["random", "python:first.py"]'
    (tmp_path / "t.toml").write_text(plan)
    with ExitStack() as stack:

        def start(*args):
            process = stack.enter_context(subprocess.Popen(args, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
            stack.callback(process.kill)
            return process

        server = start("nats-server", "-js", "-a", "127.0.0.1", "-p", "-1", "-sd", tmp_path / "nats")
        address = next(line for line in server.stdout if b"client connections" in line).split()[-1].decode()
        start(COMMAND, "worker", "--nats", f"nats://{address}", "--allow-python").stdout.readline()
        report = json.loads(command("tournament", tmp_path / "t.toml", "--nats", f"nats://{address}", "--json").stdout)
    assert report["matches"] == 2 and not any(row["errors"] for row in report["standings"])


def test_python_exits_cleanly_while_a_served_player_thinks():
    done = python(f"""
import subprocess, threading, anygame
is_thinking = threading.Event()
def endless(state, legal):
    is_thinking.set()
    while True:
        state.play(legal[0])
server = anygame.PlayerServer(endless, port=0)
match = [{COMMAND!r}, "match", "tictactoe", server.url, "random"]
referee = subprocess.Popen(match, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
is_thinking.wait(60)
referee.kill()
referee.wait()
""")
    assert (done.returncode, done.stderr) == (0, "")


def test_an_object_of_any_class_hears_all_and_is_asked_only_for_choices():
    class Plain:
        def start(self):
            self.steps, self.choices = [], []

        def observe(self, moves):
            self.steps.append(moves)

        def choose(self, state, legal):
            self.choices.append(legal)
            return legal[0]

    player = Plain()
    match = anygame.match(GAMES / "doors.kif", [player], seed=0)
    assert not match.errors and all(len(legal) > 1 for legal in player.choices)
    match = anygame.match("tictactoe", [player, "random"], seed=0)
    assert player.steps[:4] == match.steps[:4]


def test_a_file_from_notepad_may_hold_an_object_that_knows_its_game(tmp_path):
    text = """import anygame
class Any(anygame.Player):
    def __init__(self, place):
        self.place = place
    def start(self):
        self.opening = anygame.load("tictactoe").initial_state()
    def choose(self, state, legal):
        assert self.game == self.opening.game and (len(legal) < 9 or state in {self.opening})
        return legal[self.place]
player = Any(-1)
"""
    (tmp_path / "mine.py").write_text(text, encoding="utf-8-sig")
    match = anygame.match("tictactoe", [f"python:{tmp_path / 'mine.py'}", "random"], play_clock=20, start_clock=60)
    assert not match.errors


def test_a_tournament_names_the_models_that_best_plays_with():
    table = anygame.tournament(["connectfour", "tictactoe"], ["best:playouts=10", "random"], play_clock=30, seed=0)
    assert list(table.models) == ["connectfour"]
    named = {"best:playouts=10": f"best:playouts=10,model={table.models['connectfour']}", "random": "random"}
    assert anygame.tournament("connectfour", named, play_clock=30, seed=0).rows == table.by_game["connectfour"]
