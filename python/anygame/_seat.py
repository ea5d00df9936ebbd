"""What the referee calls in place of a Python player: it wraps the engine's handles, and keeps what went wrong."""

import copy
import inspect
import os
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from random import Random
from typing import Any

from . import _native
from ._game import game_of
from ._player import Entrant, Player
from ._state import Move, State, View


class _Adapter(Player):
    """A function, or an object that has a player's methods without being a `Player`."""

    def __init__(self, wrapped: Any) -> None:
        self.wrapped = wrapped

    def start(self) -> None:
        if hasattr(self.wrapped, "choose") and hasattr(self.wrapped, "start"):
            self.wrapped.start()

    def choose(self, state: Any, legal: list[str]) -> Move:
        move: Move = getattr(self.wrapped, "choose", self.wrapped)(state, legal)
        return move

    def observe(self, moves: dict[str, str]) -> None:
        if hasattr(self.wrapped, "choose") and hasattr(self.wrapped, "observe"):
            self.wrapped.observe(moves)


def as_player(entrant: Any) -> Player:
    """A class is made anew, and a function or an object with a method `choose` is wrapped."""
    made = entrant() if inspect.isclass(entrant) else entrant
    if isinstance(made, Player):
        return made
    if not callable(getattr(made, "choose", made)):
        raise TypeError(f"a player is a name such as 'best', a Player, or a function of state and moves, not {made!r}")
    return _Adapter(made)


def unshared(entrant: Entrant) -> Entrant:
    """One that can play while the other does, since the referee sets a player's attributes."""
    return copy.copy(entrant) if isinstance(entrant, Player) else entrant


def name_of(entrant: Entrant) -> str:
    return entrant if isinstance(entrant, str) else getattr(entrant, "__name__", type(entrant).__name__)


def describe(error: BaseException) -> str:
    """An exception in one line, with the last place in the player's own code."""
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if os.path.dirname(frame.filename) != os.path.dirname(__file__)]
    libraries = (os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(__file__)), "<frozen")
    own = [frame for frame in own if not frame.filename.startswith(libraries)] or own
    place = f" ({os.path.basename(own[-1].filename)}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {str(error)[:200]}{place}"


class Seat:
    """`report` hears of each exception, and of each illegal move as its text."""

    def __init__(self, make: Callable[[], Player], report: Callable[[BaseException | str], None]) -> None:
        self.make = make
        self.report = report
        self.player: Player | None = None

    def thinking(self) -> AbstractContextManager[None]:
        """Surrounds each call of the player's own code."""
        return nullcontext()

    def start(self, game: _native.Game, role: int, seed: int, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        self.game = game_of(game)
        with self.thinking():
            player = self.player = self.player or self.make()
            player.game = self.game
            player.role = self.game._roles[role]
            player.random = Random(seed)
            player._deadline = deadline
            player.start()

    def choose(self, known: _native.State | _native.View, legal: list[str], seconds: float) -> str:
        if self.player is None:
            raise RuntimeError("the player could not be made")
        # KIF has every role move in every step, and a player written for turns would trip over its `noop`.
        if len(legal) == 1 and self.game._native.is_kif:
            return legal[0]
        self.player._deadline = time.monotonic() + seconds
        state = State(self.game, known) if isinstance(known, _native.State) else View(self.game, known, legal)
        with self.thinking():
            move: Move | None = self.player.choose(state, legal)
            return "" if move is None else self.game._move_text(move)

    def observe(self, moves: list[tuple[int, str]]) -> None:
        if self.player is not None:
            with self.thinking():
                self.player.observe({self.game._roles[role]: move for role, move in moves})

    def failed(self, error: BaseException) -> str:
        self.report(error)
        return describe(error)

    def refused(self, move: str) -> None:
        self.report(move)


def seated(entrants: Iterable[Entrant], report: Callable[[str, BaseException | str], None]) -> list[str | Seat]:
    """An object that fills several seats at once is copied for all but the first. `report` also gets its name."""
    seats: list[str | Seat] = []
    taken: set[int] = set()

    def seat(player: Player, name: str) -> Seat:
        return Seat(lambda: player, lambda failure: report(name, failure))

    for entrant in entrants:
        if isinstance(entrant, str):
            seats.append(entrant)
            continue
        player = as_player(entrant)
        seats.append(seat(copy.copy(player) if id(player) in taken else player, name_of(entrant)))
        taken.add(id(player))
    return seats


def explain(name: str, failure: BaseException | str) -> str:
    if isinstance(failure, str):
        return f"{name} chose `{failure}`, which is not legal" if failure else f"{name} gave no move"
    frames = failure.__traceback__
    while frames and os.path.dirname(frames.tb_frame.f_code.co_filename) == os.path.dirname(__file__):
        frames = frames.tb_next
    lines = traceback.format_exception(type(failure), failure, frames)
    return f"{name} raised an exception:\n{''.join(lines).rstrip()}"
