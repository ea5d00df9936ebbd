"""Many games that are played in step."""

from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import seed_or_fresh, whole
from ._state import State

if TYPE_CHECKING:
    from ._game import Game

INT64 = np.dtype(np.int64)
# For each fact and move of a lane, in the engine and in the arrays together.
BYTES_A_COLUMN = 2


class Batch:
    """Games that are played in step, each in a *lane*. `Game.batch` makes one.

    In each lane one role is asked for an action. Roles that move at once are asked one after another, and none sees
    the others' choices. Chance moves by itself, and a game that ends starts again within the same step.

    Every step has arrays of its own, so they can be kept. Each is written when it is first read.

    Attributes:
        game: The game that is played.
    """

    def __init__(self, game: "Game", size: int, seed: int | None = None, *, threads: int = 1) -> None:
        self.game = game
        self._size = size = whole("size", size)
        # Where memory would run out, NumPy raises an error, while the engine could only end the process.
        np.empty((size, BYTES_A_COLUMN, len(game._encoding.facts) + len(game._encoding.moves)), np.uint8)
        self._native = _native.Batch(game._native, size, whole("threads", threads, 1, 1024), seed_or_fresh(seed))
        self._arrays: dict[str, NDArray[Any]] = {}

    @property
    def observations(self) -> NDArray[np.uint8]:
        """What the role that is asked knows: `[lanes, facts]`, with 0 or 1 for each of `game.facts`."""
        if "observations" not in self._arrays:
            self._arrays["observations"] = self._native.observations()
        return self._arrays["observations"]

    @property
    def legal(self) -> NDArray[np.bool_]:
        """Its legal actions: `[lanes, moves]`. Every lane has at least one."""
        if "legal" not in self._arrays:
            self._arrays["legal"] = self._native.legal()
        return self._arrays["legal"]

    @property
    def role(self) -> NDArray[np.int64]:
        """The role that is asked, as its place in `game.roles`: `[lanes]`."""
        if "role" not in self._arrays:
            self._arrays["role"] = self._native.roles()
        return self._arrays["role"]

    @property
    def planes(self) -> NDArray[np.uint8]:
        """The observations on the game's grid: `[lanes, planes, rows, columns]`. See `Game.planes`."""
        return self.game._grid()(self.observations)

    @property
    def truncated(self) -> NDArray[np.bool_]:
        """Whether the last step cut a lane's game short: at 10,000 steps, or since no legal move had a number."""
        return self._native.truncated()

    @property
    def overflow(self) -> NDArray[np.bool_]:
        """Whether a lane's present game has met a fact or move that has no number, and that the arrays leave out."""
        return self._native.overflow()

    def step(self, actions: ArrayLike) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Takes an action in each lane, given as its place in `game.moves`.

        Returns:
            The rewards, `[lanes, roles]`, which are each goal / 100 where a game has ended and else 0; and whether it
            has, `[lanes]`. The batch then shows the next game in that lane.

        Raises:
            IllegalMoveError: An action is not legal. It names the lane, and no lane has changed.
        """
        array = np.asarray(actions)
        if array.shape != (self._size,):
            raise ValueError(f"this batch takes {self._size} actions in one row, not an array of shape {array.shape}")
        if array.dtype is not INT64 or not array.flags.carray:
            if array.dtype.kind not in "iu":
                raise TypeError(f"actions are places in game.moves, and so whole numbers, not {array.dtype}")
            array = array.astype(INT64, order="C")
        self._arrays.clear()
        rewards, done, has_overflowed = self._native.step(array)
        if has_overflowed:
            self.game._warn_of_overflow()
        return rewards, done

    def sample(self) -> NDArray[np.int64]:
        """A uniformly random legal action for each lane."""
        return self._native.sample()

    def reset(self, seed: int | None = None) -> None:
        """Begins every game anew, as a new batch with this seed would."""
        self._arrays.clear()
        self._native.reset(seed_or_fresh(seed))

    def state(self, lane: int) -> State:
        """A lane's true position, with any secrets, and without the moves that are chosen for the step under way."""
        return State(self.game, self._native.state(whole("lane", lane, 0, self._size - 1)))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a batch cannot be pickled or copied; its game and its states can")

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"<anygame.Batch of {self._size} games of {self.game.name}>"
