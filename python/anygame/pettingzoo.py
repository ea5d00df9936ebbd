"""Any game as a PettingZoo environment. It needs the extra `pettingzoo`.

The agents are the game's roles without chance. An observation is a dict with `observation` and `action_mask`, as in
PettingZoo's classic games. Each reward is the goal / 100 at the end, and else 0.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

try:
    import gymnasium
    import pettingzoo
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    error.msg += "; install anygame with its extra [pettingzoo]"
    raise

from ._episode import RENDER_FPS, RENDER_MODES, Episode, Frame
from ._errors import IllegalMoveError, warn
from ._game import Game, Path, as_game
from ._state import State

__all__ = ["AECEnv", "ParallelEnv", "env", "parallel_env", "raw_env"]

Observation = dict[str, NDArray[np.int8]]
Infos = dict[str, dict[str, Any]]


class _Env(gymnasium.utils.EzPickle):
    """What the two kinds share."""

    def __init__(
        self, game: Game | Path, *, planes: bool = False, on_illegal: str = "forfeit", render_mode: str | None = None
    ) -> None:
        """
        Args:
            game: A game, or what `anygame.load` takes.
            planes: Gives observations on the game's grid, as `[rows, columns, planes]`.
            on_illegal: With `"forfeit"`, an illegal action ends the game with 0 for its agent and 1 for the others.
                With `"raise"`, it raises `IllegalMoveError` and changes nothing.
            render_mode: `"ansi"` for text, `"rgb_array"` for an image, or `"human"` to print each position.
        """
        self.game = as_game(game)
        gymnasium.utils.EzPickle.__init__(
            self, self.game, planes=planes, on_illegal=on_illegal, render_mode=render_mode
        )
        self.metadata = {"name": self.game.name, "render_modes": RENDER_MODES, "render_fps": RENDER_FPS}
        self.render_mode = render_mode
        self._episode = episode = Episode(self.game, planes, on_illegal, render_mode)
        self._generator = np.random.default_rng()
        self._roles = {agent: self.game._role(agent) for agent in self.game.players}
        self.possible_agents = list(self._roles)
        self.agents: list[str] = []
        self.action_spaces = {agent: episode.action_space() for agent in self._roles}
        mask_shape = (len(self.game._encoding.moves),)
        self.observation_spaces = {
            agent: gymnasium.spaces.Dict(
                observation=episode.observation_space(), action_mask=gymnasium.spaces.Box(0, 1, mask_shape, np.int8)
            )
            for agent in self._roles
        }

    def observation_space(self, agent: str) -> gymnasium.spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "gymnasium.spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def observe(self, agent: str) -> Observation:
        """What the agent knows. Its mask is all zeros unless it is asked for an action."""
        observation, mask = self._episode.observe(self._roles[agent])
        return {"observation": observation, "action_mask": mask}

    @property
    def position(self) -> State:
        """The true position, with any secrets."""
        return self._episode.state()

    def render(self) -> Frame:
        """The true position, in the form that `render_mode` names."""
        if self.render_mode is None:
            warn("render gives nothing unless the environment is made with a render_mode")
        return self._episode.render()

    def close(self) -> None:
        """There is nothing to release."""

    def _begin(self, seed: int | None) -> None:
        if seed is not None:
            self._generator = np.random.default_rng(seed)
        self._episode.reset(self._generator, list(self._roles.values()))
        self.agents = list(self._roles)
        self._episode.show()

    def _asked(self) -> list[str]:
        return [self.game._roles[role] for role in self._episode.native.asked()]

    def _play(self, actions: dict[str, Any]) -> tuple[dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Gives the rewards, terminations, truncations and infos."""
        culprits = self._episode.act({self._roles[agent]: action for agent, action in actions.items()})
        self._episode.show()
        result = self._episode.result(culprits)
        is_cut_short = result is not None and result[1]
        return (
            {agent: 0.0 if result is None else result[0][role] for agent, role in self._roles.items()},
            dict.fromkeys(self._roles, result is not None and not is_cut_short),
            dict.fromkeys(self._roles, is_cut_short),
            {agent: {"illegal_action": True} if role in culprits else {} for agent, role in self._roles.items()},
        )


class AECEnv(_Env, pettingzoo.AECEnv[str, Observation, int]):  # type: ignore[misc]
    """Agents act one after another. Of those that move at once, none sees the others' choices."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._begin(seed)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: Infos = {agent: {} for agent in self.agents}
        self.agent_selection = self._asked()[0]
        self._skip_agent_selection = None

    def step(self, action: int | None) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        self.rewards, self.terminations, self.truncations, self.infos = self._play({agent: action})
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        self.agent_selection = (self._asked() or self.agents)[0]


class ParallelEnv(_Env, pettingzoo.ParallelEnv[str, Observation, int]):  # type: ignore[misc]
    """All agents act at once. The action of one that is not asked, whose mask is all zeros, is ignored."""

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        self._begin(seed)
        return {agent: self.observe(agent) for agent in self.agents}, {agent: {} for agent in self.agents}

    def step(
        self, actions: dict[str, int]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not self.agents:
            raise RuntimeError("no game is under way; call reset")
        asked = self._asked()
        missing = [agent for agent in asked if agent not in actions]
        if missing:
            raise IllegalMoveError(f"an action is needed for {' and '.join(missing)}")
        rewards, terminations, truncations, infos = self._play({agent: actions[agent] for agent in asked})
        observations = {agent: self.observe(agent) for agent in self.agents}
        self.agents = [agent for agent in self.agents if not (terminations[agent] or truncations[agent])]
        return observations, rewards, terminations, truncations, infos


def raw_env(game: Game | Path, **options: Any) -> AECEnv:
    """An `AECEnv` with no wrapper. The options are `planes`, `on_illegal` and `render_mode`."""
    return AECEnv(game, **options)


def env(game: Game | Path, **options: Any) -> pettingzoo.AECEnv[str, Observation, int]:
    """An `AECEnv` that refuses calls in the wrong order. The options are those of `raw_env`."""
    return OrderEnforcingWrapper(AECEnv(game, **options))


def parallel_env(game: Game | Path, **options: Any) -> ParallelEnv:
    """A `ParallelEnv`. The options are those of `raw_env`."""
    return ParallelEnv(game, **options)
