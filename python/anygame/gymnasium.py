"""Any game as a Gymnasium environment, in which opponents play the other roles. It needs the extra `gymnasium`.

Importing this registers `anygame/Game-v0`, for `gymnasium.make` and `make_vec`. The reward is the agent's goal / 100 at
the end, and else 0. The info has its `action_mask`, and its `role` as a place in `game.roles`.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

try:
    import gymnasium
    from gymnasium.vector.utils import batch_space
except ModuleNotFoundError as error:
    error.msg += "; install anygame with its extra [gymnasium]"
    raise

from ._arguments import clock, optional_seed, whole
from ._episode import RENDER_FPS, RENDER_MODES, Episode, Frame
from ._errors import IllegalMoveError, warn
from ._game import Game, Path, as_game
from ._player import Entrant
from ._seat import seated, unshared
from ._state import Role, State

__all__ = ["ID", "Env", "VectorEnv", "env", "vector_env"]

ID = "anygame/Game-v0"

Observation = NDArray[np.int8]
Step = tuple[Observation, float, bool, bool, dict[str, Any]]


class Env(gymnasium.Env[Observation, np.int64], gymnasium.utils.EzPickle):
    """One agent plays a game.

    Args:
        game: A game, or what `anygame.load` takes.
        opponent: The player of every other role: a built-in one, such as `"uct:playouts=100"`, or a Python player.
            With a number of playouts rather than a time, a seed repeats its moves.
        role: The agent's role, or a list from which one is drawn for each game. By default it is the first.
        play_clock: The seconds that an opponent may take for a move.
        planes: Gives observations on the game's grid, as `[rows, columns, planes]`.
        on_illegal: With `"forfeit"`, an illegal action ends the game with a reward of 0, and `illegal_action` in the
            info. With `"raise"`, it raises `IllegalMoveError` and changes nothing.
        render_mode: `"ansi"` for text, `"rgb_array"` for an image, or `"human"` to print each position.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}

    def __init__(
        self,
        game: Game | Path,
        opponent: Entrant = "random",
        *,
        role: Role | Sequence[Role] | None = None,
        play_clock: float = 1,
        planes: bool = False,
        on_illegal: str = "forfeit",
        render_mode: str | None = None,
    ) -> None:
        self.game = game = as_game(game)
        options = {"role": role, "play_clock": play_clock, "planes": planes, "on_illegal": on_illegal}
        gymnasium.utils.EzPickle.__init__(self, game, opponent, render_mode=render_mode, **options)
        players = [game._role(player) for player in game.players]
        wanted: Any = players[:1] if role is None else role
        several = wanted if np.ndim(np.asarray(wanted, object)) else [wanted]
        self._roles = [game._role(each) for each in several]
        if not self._roles or not set(self._roles) <= set(players):
            raise ValueError(f"the agent's role must be among {', '.join(game.players)}")
        # An opponent's exception is raised from `step` as it is.
        seats = dict(zip(players, seated([opponent] * len(players), lambda name, failure: None), strict=True))
        opponents = [seats.get(place) for place in range(len(game._roles))]
        self._episode = Episode(game, planes, on_illegal, render_mode, opponents, clock("play_clock", play_clock))
        self._role = self._roles[0]
        self.render_mode = render_mode
        self.observation_space = self._episode.observation_space()
        self.action_space = self._episode.action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=optional_seed(seed))
        self._role = self._roles[int(self.np_random.integers(len(self._roles)))]
        self._episode.reset(self.np_random, [self._role])
        return self._observe()

    def step(self, action: np.int64 | int) -> Step:
        if not self._is_under_way:
            raise gymnasium.error.ResetNeeded("no game is under way; call reset")
        culprits = self._episode.act({self._role: action})
        result = self._episode.result(culprits)
        observation, info = self._observe()
        if result is None:
            return observation, 0.0, False, False, info
        if culprits:
            info["illegal_action"] = True
        rewards, is_cut_short = result
        return observation, rewards[self._role], not is_cut_short, is_cut_short, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that Stable-Baselines3's MaskablePPO looks for."""
        return self._episode.observe(self._role)[1].view(np.bool_)

    @property
    def position(self) -> State:
        """The true position, with any secrets."""
        return self._episode.state()

    def render(self) -> Any:
        """The position as the agent knows it, in the form that `render_mode` names."""
        if self.render_mode is None:
            warn("render gives nothing unless the environment is made with a render_mode")
        return self._episode.render(self._role)

    @property
    def _is_under_way(self) -> bool:
        return bool(self._episode.native.asked())

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        self._episode.show(self._role)
        observation, mask = self._episode.observe(self._role)
        return observation, {"action_mask": mask, "role": self._role}


class VectorEnv(gymnasium.vector.VectorEnv[Any, Any, Any]):
    """Several of `Env`, which takes the other arguments. Opponents think on up to `threads` threads at once.

    A game that has ended starts again in the next step, which ignores its action. That is Gymnasium's default.
    With `max_episode_steps`, a game is truncated after so many of the agent's steps.
    """

    metadata = {**Env.metadata, "autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        game: Game | Path,
        num_envs: int,
        opponent: Entrant = "random",
        *,
        threads: int = 1,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        self.game = as_game(game)
        self.num_envs = whole("num_envs", num_envs)
        self._threads = whole("threads", threads, 1, 1024)
        self.envs = [Env(self.game, unshared(opponent), **options) for _ in range(self.num_envs)]
        self._most_steps = None if max_episode_steps is None else whole("max_episode_steps", max_episode_steps)
        self._lengths = [0] * self.num_envs
        self._steps: list[Step] = []
        self.render_mode = self.envs[0].render_mode
        self.single_observation_space = self.envs[0].observation_space
        self.single_action_space = self.envs[0].action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """A seed is one for each game, or the first of a run. `options["reset_mask"]` names the games to begin anew."""
        places = range(self.num_envs)
        first: Any = seed
        seeds = first if np.ndim(first) else [None if first is None else first + i for i in places]
        mask = (options or {}).get("reset_mask", [True] * self.num_envs)
        if len(seeds) != self.num_envs or len(mask) != self.num_envs:
            raise ValueError(f"a list of seeds or a reset_mask must have one for each of the {self.num_envs} games")
        last = self._steps
        self._advance(lambda i: self._restart(i, seeds[i]) if mask[i] or not last else last[i])
        observations, _, _, _, infos = self._stacked()
        return observations, infos

    def step(
        self, actions: Any
    ) -> tuple[Observation, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        if not self._steps:
            raise gymnasium.error.ResetNeeded("no game is under way; call reset")
        if np.shape(actions) != (self.num_envs,):
            raise ValueError(f"this takes {self.num_envs} actions in one row, not the shape {np.shape(actions)}")
        self._refuse_illegal(actions)
        self._advance(lambda i: self._step(i, actions[i]) if self._goes_on(i) else self._restart(i, None))
        return self._stacked()

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions: `[games, moves]`."""
        return np.stack([each.action_masks() for each in self.envs])

    def render(self) -> Any:
        """A frame for each game."""
        frames: tuple[Frame, ...] = tuple(each.render() for each in self.envs)
        return None if self.render_mode in (None, "human") else frames

    def _refuse_illegal(self, actions: Any) -> None:
        """Where that raises an error, it must do so before any game has changed."""
        for lane, each in enumerate(self.envs):
            if not each._episode.forfeits and self._goes_on(lane):
                if actions[lane] not in np.flatnonzero(each.action_masks()):
                    raise IllegalMoveError(f"action {actions[lane]} is not legal in game {lane}", lane)

    def _goes_on(self, place: int) -> bool:
        return self.envs[place]._is_under_way and self._lengths[place] != self._most_steps

    def _step(self, place: int, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.envs[place].step(action)
        self._lengths[place] += 1
        return observation, reward, terminated, truncated or self._lengths[place] == self._most_steps, info

    def _restart(self, place: int, seed: int | None) -> Step:
        observation, info = self.envs[place].reset(seed=seed)
        self._lengths[place] = 0
        return observation, 0.0, False, False, info

    def _advance(self, work: Callable[[int], Step]) -> None:
        """If it is broken off, some games have moved and others not, so that all need a reset."""
        self._steps = []
        if self._threads == 1:
            self._steps = [work(place) for place in range(self.num_envs)]
            return
        with ThreadPoolExecutor(self._threads) as pool:
            self._steps = list(pool.map(work, range(self.num_envs)))

    def _stacked(self) -> tuple[Observation, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        observations, rewards, terminations, truncations, infos = zip(*self._steps, strict=True)
        stacked = {}
        for key in ("action_mask", "role"):
            stacked[key] = np.array([info[key] for info in infos])
            stacked[f"_{key}"] = np.ones(self.num_envs, np.bool_)
        forfeits = np.array(["illegal_action" in info for info in infos])
        if forfeits.any():
            stacked |= {"illegal_action": forfeits, "_illegal_action": forfeits.copy()}
        return np.array(observations), np.array(rewards), np.array(terminations), np.array(truncations), stacked


def env(game: Game | Path, opponent: Entrant = "random", **options: Any) -> Env:
    """An `Env` with its `spec`, and with no wrapper."""
    made = Env(game, opponent, **options)
    made.spec = replace(gymnasium.spec(ID), kwargs={"game": game, "opponent": opponent, **options})
    return made


def vector_env(game: Game | Path, num_envs: int, opponent: Entrant = "random", **options: Any) -> VectorEnv:
    """A `VectorEnv`."""
    return VectorEnv(game, num_envs, opponent, **options)


gymnasium.register(ID, entry_point=f"{__name__}:Env", vector_entry_point=f"{__name__}:VectorEnv")
