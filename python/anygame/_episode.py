"""What the PettingZoo and Gymnasium environments share: one game at a time, its spaces, and its rendering."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from . import _native
from ._arguments import one_of
from ._drawing import Drawing
from ._errors import IllegalMoveError
from ._game import Game
from ._seat import Seat
from ._state import State

RENDER_MODES = ["human", "ansi", "rgb_array"]
RENDER_FPS = 2

Frame = str | NDArray[np.uint8] | None


def _number(action: Any) -> int:
    try:
        return min(max(-1, operator.index(action)), 2**62)
    except TypeError:
        raise IllegalMoveError(f"an action is a place in game.moves, not {action!r}") from None


class Episode:
    """The caller takes the actions of some roles. `opponents` are by role, and play the others."""

    def __init__(
        self,
        game: Game,
        planes: bool,
        on_illegal: str,
        render_mode: str | None,
        opponents: Sequence[str | Seat | None] | None = None,
        play_clock: float = 1,
    ) -> None:
        if not game._encoding.moves:
            raise ValueError(f"no player of {game.name} has a move")
        self.game = game
        self.planes = game._grid() if planes else None
        self.forfeits = one_of("on_illegal", on_illegal, ("forfeit", "raise")) == "forfeit"
        self.render_mode = one_of("render_mode", render_mode, (*RENDER_MODES, None))
        self.native = _native.Episode(game._native, opponents or [None] * len(game._roles), play_clock)

    def observation_space(self) -> "spaces.Space[Any]":
        """Planes have their channels last, as both libraries' images do."""
        shape = (*self.planes.shape[1:], self.planes.shape[0]) if self.planes else (len(self.game._encoding.facts),)
        return spaces.Box(0, 1, shape, np.int8)

    def action_space(self) -> "spaces.Discrete[np.int64]":
        return spaces.Discrete(len(self.game._encoding.moves))

    def reset(self, generator: np.random.Generator, roles: list[int]) -> None:
        self.native.reset(int(generator.integers(2**63)), roles)

    def act(self, actions: Mapping[int, Any]) -> list[int]:
        """Takes actions by role. Gives the roles that have forfeited by an illegal one."""
        return self.native.act([(role, _number(action)) for role, action in actions.items()], self.forfeits)

    def result(self, culprits: list[int]) -> tuple[list[float], bool] | None:
        """The rewards of a game that has ended, and whether it was cut short."""
        result = self.native.result()
        if result is None:
            return None
        return [0.0 if role in culprits else reward for role, reward in enumerate(result[0])], result[1]

    def observe(self, role: int) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """A role's observation and its mask of actions."""
        observation = np.zeros(len(self.game._encoding.facts), np.uint8)
        mask = np.zeros(len(self.game._encoding.moves), np.int8)
        if not self.native.observe(role, observation, mask):
            self.game._warn_of_overflow()
        if self.planes:
            observation = np.ascontiguousarray(self.planes(observation).transpose(1, 2, 0))
        return observation.view(np.int8), mask

    def state(self) -> State:
        return State(self.game, self.native.state())

    def render(self, viewer: int | None = None) -> Frame:
        """A hidden game is drawn as the viewer knows it, or without one as it truly is."""
        if self.render_mode is None:
            return None
        is_partial = self.game.is_hidden and viewer is not None
        facts = self.native.known_facts(viewer or 0) if is_partial else self.state().facts
        drawing = Drawing(self.game._native, facts)
        if self.render_mode == "human":
            print(drawing.text, end="\n\n")
            return None
        return drawing.text if self.render_mode == "ansi" else drawing.pixels()

    def show(self, viewer: int | None = None) -> None:
        """In the mode `human`, each new position is shown unasked."""
        if self.render_mode == "human":
            self.render(viewer)
