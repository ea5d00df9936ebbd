"""The base of players that are written in Python."""

import math
import time
from collections.abc import Callable
from random import Random
from typing import Any

from ._game import Game
from ._state import Move


class Player:
    """A player for matches and tournaments. A subclass needs only `choose`.

    The referee sets these attributes before it calls `start`.

    Attributes:
        game: The game of the match.
        role: The role that it plays.
        random: A generator whose seed follows from that of the match.
    """

    game: Game
    role: str
    random: Random
    _deadline = math.inf

    def start(self) -> None:
        """Prepares for a match, within the start clock."""

    def choose(self, state: Any, legal: list[str]) -> Move:
        """Picks one of `legal`, within the play clock.

        `state` is a `State`, or a `View` if the game hides information. The answer is a move's text, or its place in
        `game.moves`. For an exception, an illegal move or a late one, the referee records an error and plays a random
        move. In KIF, where every role moves in every step, a role's only legal move is played without asking.
        """
        raise NotImplementedError(f"{type(self).__name__} has no method choose(self, state, legal)")

    def observe(self, moves: dict[str, str]) -> None:
        """Hears each step as it was played, as the moves by role. A hidden game has `View.history` instead."""

    def time_left(self) -> float:
        """The seconds until the answer is due."""
        return max(0.0, self._deadline - time.monotonic())


Entrant = str | Player | type[Player] | Callable[[Any, list[str]], Move]
