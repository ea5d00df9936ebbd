import anygame
import numpy as np
import pytest
from conftest import GAMES, WIDE


def knows_nothing(game):
    return lambda observations, legal, role: (legal, np.full((len(role), len(game.roles)), 0.5))


def test_search_takes_a_win_and_blocks_one():
    game = anygame.load("tictactoe")
    threatened = game.initial_state().play("mark(1,1)").play("mark(2,2)").play("mark(1,2)")
    block, win = anygame.search([threatened, threatened.play("mark(3,3)")], knows_nothing(game), 400)
    assert (block.role, block.move, win.role, win.move) == ("o", "mark(1,3)", "x", "mark(1,3)")
    assert win.policy.sum() == pytest.approx(1) and win.values[0] > 0.9


def test_search_follows_the_priors_and_the_values_in_batches():
    game = anygame.load("connectfour")
    sizes = []

    def likes_the_edge(observations, legal, role):
        sizes.append(len(role))
        has_edge = observations[:, game.facts.index(f"cell(7,1,{game.roles[0]})")]
        return legal, np.stack([has_edge, 1 - has_edge], axis=1)

    assert anygame.search(game.initial_state(), likes_the_edge, 320).move == "drop(7)"
    assert max(sizes) > 10 and sum(sizes) <= 321

    def likes_the_second(observations, legal, role):
        return np.tile([1, 50, 1, 1, 1, 1, 1], (len(role), 1)), np.full((len(role), 2), 0.5)

    assert anygame.search(game.initial_state(), likes_the_second, 0).move == "drop(2)"
    assert anygame.search(game.initial_state(), likes_the_second, 50).policy[1] > 0.8


def test_search_weighs_chance_by_its_odds():
    rules = """role(a) role(random) init(control(a))
        legal(M) :- control(a) & member(M,[safe,bet])
        legal(M) :- control(random) & member(M,[win,lose])
        odds(win,9)
        bet :: ~control(a) & control(random)
        safe :: got(70)
        win :: got(100)
        lose :: got(0)
        terminal :- got(_)
        goal(a,N) :- got(N)"""
    game = anygame.load(rules=rules)
    advice = anygame.search(game.initial_state(), knows_nothing(game), 3000, seed=0)
    assert advice.move == "bet" and advice.values[0] == pytest.approx(0.89, abs=0.03)


def test_search_makes_a_whole_move_of_parts():
    game = anygame.load(rules=WIDE)

    def likes_hits(observations, legal, role):
        return legal, observations[:, [game.facts.index("hit(a,7)"), game.facts.index("hit(b,7)")]]

    assert anygame.search(game.initial_state(), likes_hits, 200).move.endswith(",7)")


@pytest.mark.parametrize("name", ["tictactoe", GAMES / "roshambo.kif", GAMES / "trio.hrf", GAMES / "pig.hrf"])
def test_self_play_gives_rows_that_fit_together_and_a_seed_repeats_them(name):
    game = anygame.load(name)
    one, two = (anygame.self_play(game, knows_nothing(game), 12, 20, batch_size=5, seed=3) for _ in range(2))
    np.testing.assert_equal(vars(one), vars(two))
    assert np.unique(one.game).tolist() == list(range(12)) and (np.diff(one.game) >= 0).all()
    assert np.allclose(one.policy.sum(axis=1), 1) and not one.policy[~one.legal].any()
    assert (one.policy[np.arange(len(one)), one.action] > 0).all()
    assert one.observations.shape == (len(one), len(game.facts)) and one.rewards.shape == (len(one), len(game.roles))


def test_self_play_replays_to_its_results():
    game = anygame.load("connectfour")
    examples = anygame.self_play(game, knows_nothing(game), 5, 10, seed=0)
    for number in range(5):
        state = game.initial_state()
        rows = np.flatnonzero(examples.game == number)
        for row in rows:
            assert (examples.observations[row] == state.observation()).all()
            assert [game.roles[examples.role[row]]] == state.to_move
            state = state.play(examples.action[row])
        assert state.is_over and (100 * examples.rewards[rows] == state.goals).all()


def test_only_temperature_and_noise_vary_the_games():
    game = anygame.load("connectfour")

    def openings(**options):
        examples = anygame.self_play(game, knows_nothing(game), 30, 14, seed=0, **options)
        return len(set(examples.action[np.unique(examples.game, return_index=True)[1]]))

    assert openings(temperature=0, noise=0) == openings(temperature_steps=0, noise=0) == 1
    assert min(openings(noise=0), openings(temperature=0)) > 4


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda legal: legal, "a pair"),
        (lambda legal: (legal, [0.5]), r"values of shape \(1, 2\)"),
        (lambda legal: (legal[:, 1:], [[0, 0]]), r"priors of shape \(1, 9\)"),
        (lambda legal: (legal, [[np.nan, 0]]), "not a number"),
        (lambda legal: (legal - 2.0, [[0, 0]]), "logits"),
        (lambda legal: 1 / 0, "division"),
    ],
)
def test_a_bad_evaluator_is_explained(answer, words):
    with pytest.raises((TypeError, ValueError, ZeroDivisionError), match=words):
        anygame.search(anygame.load("tictactoe").initial_state(), lambda observations, legal, role: answer(legal))


def test_what_cannot_be_searched_is_refused():
    kuhn, pig = anygame.load("kuhn"), anygame.load("pig")
    with pytest.raises(ValueError, match="hides information"):
        anygame.self_play(kuhn, knows_nothing(kuhn))
    with pytest.raises(ValueError, match="no player has a choice"):
        anygame.search(pig.initial_state().play("roll"), knows_nothing(pig))


def test_a_search_player_beats_random_moves():
    game = anygame.load("connectfour")
    player = anygame.SearchPlayer(knows_nothing(game), 200)
    score = anygame.series(game, [player, "random"], 20, play_clock=30, seed=0).scores[0]
    assert score.share > 0.85 and score.errors == 0


def test_alpha_beta_takes_the_same_function_in_batches():
    game = anygame.load("connectfour")
    sizes = []

    def likes_the_edge(observations, legal, role):
        sizes.append(len(role))
        has_edge = observations[:, game.facts.index(f"cell(7,1,{game.roles[0]})")]
        return legal, np.stack([0.2 + 0.6 * has_edge, 0.8 - 0.6 * has_edge], axis=1)

    advice = anygame.search(game.initial_state(), likes_the_edge, 300, method="alphabeta")
    assert (advice.move, advice.policy[6], max(sizes)) == ("drop(7)", 1, 7)
    assert advice.values == pytest.approx([0.8, 0.2], abs=0.01)

    state = game.initial_state().play("drop(3)").play("drop(3)").play("drop(4)").play("drop(4)")
    advice = anygame.search(state, knows_nothing(game), 5000, method="alphabeta")
    assert advice.move in ("drop(2)", "drop(5)") and advice.values[0] > 0.99
    hurried = anygame.search(game.initial_state(), likes_the_edge, method="alphabeta", seconds=1e-6)
    assert hurried.move == "drop(7)"


def test_alpha_beta_refuses_what_is_no_duel_and_passes_an_exception_on():
    pig, game = anygame.load("pig"), anygame.load("tictactoe")
    with pytest.raises(ValueError, match="two players who take turns"):
        anygame.search(pig.initial_state(), knows_nothing(pig), method="alphabeta")
    with pytest.raises(ValueError, match="method must be"):
        anygame.search(game.initial_state(), knows_nothing(game), method="minimax")
    with pytest.raises(ZeroDivisionError):
        anygame.search(game.initial_state(), lambda *_: 1 / 0, method="alphabeta")
