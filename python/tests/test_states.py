import copy
import pickle
import random
import xml.etree.ElementTree as ElementTree

import anygame
import numpy as np
import pytest
from conftest import GAMES, WIDE, each_kind, python


def after(state, *moves):
    for move in moves:
        state = state.play(move)
    return state


def test_a_game_is_played_by_text_or_by_number():
    game = anygame.load("tictactoe")
    start = game.initial_state()
    assert (game.roles, start.to_move, start.legal_moves()) == (["x", "o"], ["x"], game.moves)
    assert start.play("mark( 2, 2 )") == start.play(4) == start.play(np.int64(4)) == start.play({"x": 4})
    end = after(start, "mark(1,1)", "mark(2,1)", "mark(1,2)", "mark(2,2)", "mark(1,3)")
    assert (end.is_over, end.goals, end.legal_moves(), end.to_move) == (True, [100, 0], [], [])
    assert [game.facts[column] for column in np.flatnonzero(end.observation())] == end.facts


@pytest.mark.parametrize(
    ("move", "words"),
    [("mark(4,4)", "the legal moves are"), ("mark(", "cannot read"), (9, "no action 9"), (-1, "no action -1")]
    + [({"o": "mark(1,1)"}, "not o's turn"), ({}, "x must move too"), ([], "not legal"), ("mark(X,1)", "variable")],
)
def test_an_illegal_move_says_why(move, words):
    with pytest.raises(anygame.IllegalMoveError, match=words):
        anygame.load("tictactoe").initial_state().play(move)


def test_roles_that_move_at_once_are_given_in_any_form():
    game = anygame.load(GAMES / "roshambo.kif")
    start = game.initial_state()
    first, second = start.to_move
    assert len(start.legal_moves()) == 9 and start.legal_moves(first) == ["paper", "rock", "scissors"]
    assert start.play("[rock,paper]") == start.play(["rock", "paper"]) == start.play({second: "paper", first: "rock"})
    with pytest.raises(anygame.IllegalMoveError, match="list of moves"):
        start.play("rock")


@each_kind
def test_any_listed_move_can_be_played_and_every_state_pickles(name):
    state = anygame.load(name).initial_state()
    chooser = random.Random(0)
    while not state.is_over:
        twin = pickle.loads(pickle.dumps(state))
        assert (twin, hash(twin), twin.legal_moves()) == (state, hash(state), state.legal_moves())
        assert not state.odds() or sum(state.odds().values()) == pytest.approx(1)
        state = state.play(chooser.choice(state.legal_moves()))
    assert copy.deepcopy(state) == state and len(state.goals) == len(state.game.roles)


def test_the_numbering_and_pickles_hold_in_another_process(tmp_path):
    game = anygame.load("pig")
    state = game.initial_state().play("roll")
    code = f"import pickle; s = pickle.loads({pickle.dumps(state)!r}); print(hash(s), s.game.fingerprint, s.facts)"
    assert python(code).stdout == f"{hash(state)} {game.fingerprint} {state.facts}\n"
    assert anygame.load(rules="% the same\n" + game.rules, data=tmp_path).fingerprint == game.fingerprint
    assert anygame.load("kuhn").fingerprint != game.fingerprint


def test_a_state_follows_a_repetition_rule_and_is_equal_by_its_position():
    rules = """role(a) init(control(a)) legal(flip) repetition(ends,3)
        flip :: on ==> ~on
        flip :: ~on ==> on"""
    start = anygame.load(rules=rules).initial_state()
    again = pickle.loads(pickle.dumps(after(start, "flip", "flip")))
    assert again == start and len({again, start}) == 1
    assert not again.is_over and after(again, "flip", "flip").is_over


def test_a_fault_carries_its_line(tmp_path):
    file = tmp_path / "broken.hrf"
    file.write_text("role(a)\ninit(control(a)\nlegal(go)")
    with pytest.raises(anygame.RulesError) as caught:
        anygame.load(file)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.text, error.origin) == (2, "init(control(a)", str(file))
    assert "line 2" in str(error)


def test_a_fault_in_play_carries_its_line():
    rules = "role(a) role(random) init(control(random)) legal(x) legal(y)\nodds(x,many)"
    with pytest.raises(anygame.RulesError) as caught:
        anygame.load(rules=rules).initial_state().odds()
    assert (caught.value.code, caught.value.line) == ("bad-odds", 2)


def test_wrong_ways_to_load_are_explained(tmp_path):
    with pytest.raises(anygame.GameNotFoundError, match="tictactoe"):
        anygame.load("tictactow")
    with pytest.raises(anygame.GameNotFoundError, match="no rules.hrf"):
        anygame.load(tmp_path)
    with pytest.raises(ValueError, match="rules="):
        anygame.load("role(a)\nrole(b)")
    with pytest.raises(TypeError, match="either"):
        anygame.load()
    assert "wuzifei" in anygame.games()
    assert anygame.load("tictactoe", hidden=True).is_hidden


def test_a_game_without_a_circuit_is_reported_and_still_numbered():
    rules = """role(a) init(control(a)) legal(roll)
        roll :: random(X) & evaluate(floor(times(X,3)),N) ==> rolled(N)
        terminal :- rolled(_)
        goal(a,100) :- rolled(0)"""
    with pytest.warns(anygame.AnygameWarning, match="interpreter"):
        game = anygame.load(rules=rules)
    assert (game.kernel, game.is_complete) == (None, False)
    assert game.facts == ["control(a)", "rolled(0)", "rolled(1)", "rolled(2)"]
    rewards, done = game.batch(900, seed=0).step(np.zeros(900, int))
    assert done.all() and 0.27 < rewards.mean() < 0.4


def test_moves_in_parts_have_two_actions():
    game = anygame.load(rules=WIDE)
    assert game.has_parts and len(game.moves) == 600
    assert [game.moves[action] for action in game.actions("go(3,4,5)")] == ["go(3,4,_)", "go(_,_,5)"]


def test_planes_put_each_fact_in_its_cell():
    game = anygame.load("connectfour")
    planes = game.planes(after(game.initial_state(), "drop(3)", "drop(3)", "drop(7)").observation())
    assert game.planes.shape == planes.shape == (4, 7, 6) and game.planes.left_out == []
    first, second = (planes[game.planes.names.index(f"cell(_,_,{role})")] for role in game.roles)
    assert np.argwhere(first).tolist() == [[2, 0], [6, 0]] and np.argwhere(second).tolist() == [[2, 1]]
    assert planes[game.planes.names.index(f"control({game.roles[1]})")].all()
    assert anygame.load("pig").planes is None


def test_a_state_draws_itself_and_its_text_stays_text():
    state = anygame.load("tictactoe").initial_state().play("mark(2,2)")
    assert ".  X  ." in str(state)
    assert len(ElementTree.fromstring(state._repr_svg_()).findall("{*}path")) == 2
    hostile = anygame.load(rules='role(a) init(control(a)) init(says("</text><script>")) legal(go)').initial_state()
    assert ElementTree.fromstring(hostile._repr_svg_()).find(".//{*}script") is None
    assert "&lt;script&gt;" in hostile._repr_svg_()


def test_a_change_to_a_games_lists_stays_with_that_object():
    anygame.load("tictactoe").moves.clear()
    game = anygame.load("tictactoe", name="noughts")
    assert len(anygame.load("tictactoe").moves) == 9
    assert game.name == "noughts" and game == anygame.load(rules=f"% A comment\n{game.rules}")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda game: anygame.load(b"hex"), "must be text, not bytes"),
        (lambda game: anygame.check(rules=b"role(a)"), "rules must be text"),
        (lambda game: game.actions(0), "move must be text"),
        (lambda game: anygame.search(game, print), "search takes a State"),
        (lambda game: anygame.SearchPlayer(print, simulatons=5), "simulatons"),
        (lambda game: pickle.dumps(game.batch(1)), "cannot be pickled"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(call, words):
    with pytest.raises(TypeError, match=words):
        call(anygame.load("tictactoe"))
