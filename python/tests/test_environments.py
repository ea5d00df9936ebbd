import pickle

import anygame
import anygame.gymnasium
import anygame.pettingzoo
import gymnasium
import numpy as np
import pytest
from conftest import GAMES, WIDE, each_kind
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, render_test, seed_test

# Advice that PettingZoo's own classic games are excused from by name.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


@each_kind
def test_pettingzoo_accepts_it(name):
    api_test(anygame.pettingzoo.env(name), num_cycles=200)
    parallel_api_test(anygame.pettingzoo.parallel_env(name), num_cycles=200)
    seed_test(lambda: anygame.pettingzoo.env(name), num_cycles=100)
    parallel_seed_test(lambda: anygame.pettingzoo.parallel_env(name), num_cycles=100)
    render_test(lambda **options: anygame.pettingzoo.env(name, **options))


@each_kind
@pytest.mark.parametrize("opponent", ["random", "uct:playouts=20"])
def test_gymnasium_accepts_it(name, opponent):
    check_env(anygame.gymnasium.env(name, opponent))


def test_planes_and_moves_in_parts_are_accepted():
    api_test(anygame.pettingzoo.env("connectfour", planes=True))
    check_env(anygame.gymnasium.env("connectfour", planes=True))
    env = anygame.pettingzoo.parallel_env(anygame.load(rules=WIDE))
    env.reset()
    for agent, move in [("a", "go(1,2,7)"), ("b", "go(1,2,3)")]:
        for action in env.game.actions(move):
            _, rewards, terminations, _, _ = env.step({agent: action})
    assert rewards == {"a": 1, "b": 0} and all(terminations.values())


def test_agents_get_their_goals_at_the_end():
    env = anygame.pettingzoo.env("tictactoe")
    env.reset()
    actions = [0, 3, 1, 4, 2]
    rewards = []
    for agent in env.agent_iter():
        _, reward, terminated, _, _ = env.last()
        rewards.append((agent, reward))
        env.step(None if terminated else actions.pop(0))
    assert rewards == [("x", 0), ("o", 0), ("x", 0), ("o", 0), ("x", 0), ("x", 1), ("o", 0)]
    assert pickle.loads(pickle.dumps(env.unwrapped)).possible_agents == ["x", "o"]


def test_an_illegal_action_forfeits_or_raises():
    env = anygame.gymnasium.env("tictactoe")
    env.reset(seed=0)
    env.step(4)
    _, reward, terminated, _, info = env.step(4)
    assert (reward, terminated, info["illegal_action"]) == (0, True, True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env = anygame.pettingzoo.env("tictactoe", on_illegal="raise")
    env.reset()
    for action in (9, None, 10**30):
        with pytest.raises(anygame.IllegalMoveError):
            env.step(action)
    assert env.agent_selection == "x" and env.unwrapped.position == env.game.initial_state()


def mean_reward(env, games):
    env.action_space.seed(0)
    total = 0
    for seed in range(games):
        _, info = env.reset(seed=seed)
        terminated = False
        while not terminated:
            _, reward, terminated, _, info = env.step(env.action_space.sample(info["action_mask"]))
        total += reward
    return total / games


@pytest.mark.parametrize("name", ["connectfour", "phantomtictactoe"])
def test_the_opponent_really_plays(name):
    roles = anygame.load(name).players
    assert mean_reward(anygame.gymnasium.env(name, "mcts:playouts=2000", role=roles), 30) < 0.3
    assert 0.35 < mean_reward(anygame.gymnasium.env(name, role=roles), 200) < 0.65


def test_a_python_opponent_plays_and_its_exception_comes_through():
    env = anygame.gymnasium.env("tictactoe", lambda state, legal: legal[-1], role="o")
    env.reset()
    assert "cell(3,3,x)" in env.position.facts
    with pytest.raises(ZeroDivisionError):
        anygame.gymnasium.env("tictactoe", lambda state, legal: 1 / 0, role="o").reset()


def test_an_environment_and_a_batch_show_a_hidden_game_alike():
    game = anygame.load(GAMES / "kuhn.hrf")
    env = anygame.pettingzoo.env(game)
    batch = game.batch(100, seed=0)
    batch.step(np.full(100, batch.legal[0].argmax()))
    seen = set()
    for seed in range(40):
        env.reset(seed=seed)
        env.step(env.last()[0]["action_mask"].argmax())
        seen.add(env.last()[0]["observation"].tobytes())
    assert seen == {row.tobytes() for row in batch.observations}


@pytest.mark.parametrize("threads", [1, 2])
def test_a_vector_steps_as_gymnasiums_own_does(threads):
    options = {"game": "connectfour", "opponent": "uct:playouts=5"}
    own = gymnasium.make_vec(anygame.gymnasium.ID, 5, threads=threads, **options)
    theirs = gymnasium.make_vec(anygame.gymnasium.ID, 5, vectorization_mode="sync", **options)
    assert isinstance(own, anygame.gymnasium.VectorEnv) and own.observation_space == theirs.observation_space
    np.testing.assert_equal(own.reset(seed=3), theirs.reset(seed=3))
    own.action_space.seed(0)
    ended = 0
    for _ in range(60):
        actions = own.action_space.sample()
        step = own.step(actions)
        np.testing.assert_equal(step, theirs.step(actions))
        ended += step[2].sum()
    assert ended > 10


def test_a_vector_that_raises_changes_no_game():
    envs = anygame.gymnasium.vector_env("tictactoe", 2, on_illegal="raise")
    envs.reset(seed=0)
    with pytest.raises(anygame.IllegalMoveError, match="game 1"):
        envs.step([0, 9])
    assert envs.action_masks().all()


def test_an_agent_is_shown_only_its_own_card():
    env = anygame.gymnasium.env("kuhn", render_mode="ansi")
    env.reset(seed=0)
    assert env.render() != str(env.position) and "[#]" in env.render()
    env = anygame.gymnasium.env("tictactoe", render_mode="rgb_array")
    env.reset(seed=0)
    empty = env.render()
    env.step(4)
    assert empty.shape == (512, 512, 3) and (empty != env.render()).any()


def test_an_opponent_that_fails_ends_the_game_until_a_reset():
    def nosy(state, legal):
        return env.unwrapped.position.legal_moves()[0]

    env = anygame.gymnasium.env("tictactoe", nosy)
    env.reset(seed=np.int64(1))
    with pytest.raises(RuntimeError, match="not ask the environment"):
        env.step(0)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(1)
    assert env.reset()[1]["action_mask"].all()

    envs = anygame.gymnasium.vector_env("tictactoe", 2, lambda state, legal: 1 / 0)
    envs.reset(seed=np.array([1, 2]))
    with pytest.raises(ZeroDivisionError):
        envs.step([0, 0])
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step([1, 1])


def test_no_agent_gains_by_another_illegal_action_beside_its_own():
    env = anygame.pettingzoo.parallel_env(GAMES / "roshambo.kif")
    env.reset()
    first, second = env.agents
    with pytest.raises(anygame.IllegalMoveError, match="not 'rock'"):
        env.step({first: 0, second: "rock"})
    _, rewards, terminations, _, infos = env.step({first: 99, second: 99})
    assert rewards == {first: 0, second: 0} and all(terminations.values())
    assert all(info["illegal_action"] for info in infos.values())


def test_a_vector_takes_a_limit_on_steps():
    envs = gymnasium.make_vec(anygame.gymnasium.ID, 2, game="connectfour", max_episode_steps=2)
    envs.reset(seed=0)
    assert [envs.step([column, column])[3].all() for column in range(5)] == [False, True, False, False, True]
