import anygame
import numpy as np
import pytest
from conftest import COUNTER, GAMES, each_kind


def arrays(batch):
    return batch.observations.tolist(), batch.legal.tolist(), batch.role.tolist()


@each_kind
def test_arrays_have_their_shapes_and_a_seed_repeats_them_with_any_threads(name):
    game = anygame.load(name)
    one, two = game.batch(1030, seed=5), game.batch(1030, seed=5, threads=3)
    for _ in range(30):
        actions = one.sample()
        assert one.legal[np.arange(1030), actions].all()
        (rewards, done), (other_rewards, other_done) = one.step(actions), two.step(actions)
        assert (rewards == other_rewards).all() and (done == other_done).all() and not rewards[~done].any()
    assert arrays(one) == arrays(two)
    found = [(each.dtype, each.shape) for each in (one.observations, one.legal, rewards, done)]
    widths = [(len(game.facts),), (len(game.moves),), (len(game.roles),), ()]
    assert found == [(kind, (1030, *width)) for kind, width in zip(["u1", "?", "f4", "?"], widths, strict=True)]
    one.reset(5)
    assert arrays(one) == arrays(game.batch(1030, seed=5))


def test_lanes_follow_states_and_their_arrays_can_be_kept():
    game = anygame.load("connectfour")
    batch = game.batch(20, seed=1)
    states = [game.initial_state()] * 20
    kept = []
    for _ in range(60):
        kept.append((batch.observations, batch.legal, states))
        actions = batch.sample()
        rewards, done = batch.step(actions)
        states = [state.play(action) for state, action in zip(states, actions, strict=True)]
        assert done.tolist() == [state.is_over for state in states]
        assert (100 * rewards[done]).tolist() == [state.goals for state in states if state.is_over]
        states = [game.initial_state() if state.is_over else state for state in states]
    for observations, legal, earlier in kept:
        assert (observations == [state.observation() for state in earlier]).all()
        assert (legal == [state.legal_mask() for state in earlier]).all()
    assert batch.state(19) == states[19] and batch.planes.shape == (20, 4, 7, 6)


def test_random_tic_tac_toe_has_its_known_odds():
    batch = anygame.load("tictactoe").batch(100_000, seed=0)
    results = np.full(100_000, -1.0)
    for _ in range(9):
        rewards, done = batch.step(batch.sample())
        results = np.where(done & (results < 0), rewards[:, 0], results)
    assert [(results == value).mean() for value in (1, 0.5, 0)] == pytest.approx([0.5849, 0.1270, 0.2881], abs=0.006)


def test_a_bad_action_names_its_lane_and_changes_nothing():
    batch = anygame.load("tictactoe").batch(600, seed=0)
    batch.step(np.full(600, 4, np.uint8))
    before = arrays(batch)
    for action, words in [(4, "`mark.2,2.`"), (9, "no such action"), (-1, "no such action")]:
        with pytest.raises(anygame.IllegalMoveError, match=f"lane 555.*{words}") as caught:
            batch.step([0] * 555 + [action] * 45)
        assert caught.value.lane == 555
    with pytest.raises(ValueError, match="600 actions"):
        batch.step([0, 1])
    with pytest.raises(TypeError, match="whole numbers"):
        batch.step(np.zeros(600))
    assert arrays(batch) == before
    batch.step(np.zeros((600, 2), np.int64)[:, 0])
    assert batch.state(599).facts.count("cell(1,1,o)") == 1


@pytest.mark.parametrize("arguments", [{"size": 0}, {"size": 10**12}, {"size": 2.5}, {"size": 1, "seed": -1}])
def test_bad_arguments_are_named(arguments):
    with pytest.raises((TypeError, ValueError), match=list(arguments)[-1]):
        anygame.load("tictactoe").batch(**arguments)


def test_the_second_of_two_who_move_at_once_does_not_see_the_first():
    batch = anygame.load(GAMES / "roshambo.kif").batch(3)
    before = batch.observations
    _, done = batch.step([0, 1, 2])
    assert batch.role.tolist() == [1, 1, 1] and not done.any() and (batch.observations == before).all()


def test_a_hand_is_seen_only_by_its_holder():
    game = anygame.load(GAMES / "kuhn.hrf")
    batch = game.batch(600, seed=0)
    role = game.roles[batch.role[0]]
    by_percepts = {}
    for lane in range(600):
        by_percepts.setdefault(tuple(batch.state(lane).percepts(role)), set()).add(batch.observations[lane].tobytes())
    assert len({batch.state(lane) for lane in range(600)}) == 6
    assert [len(seen) for seen in by_percepts.values()] == [1, 1, 1]
    assert len(set.union(*by_percepts.values())) == 3
    assert not any("deal" in move for move in game.moves)
    with pytest.raises(ValueError, match="hidden"):
        batch.state(0).observation()


def test_going_beyond_the_numbering_is_flagged_and_warned_of():
    batch = anygame.load(rules=COUNTER).batch(2)
    with pytest.warns(anygame.AnygameWarning, match="without a number"):
        for _ in range(70):
            batch.step([0, 1])
    assert batch.overflow.tolist() == [True, False] and not batch.truncated.any()
    assert batch.step([1, 1])[0][0, 0] == pytest.approx(0.7)
