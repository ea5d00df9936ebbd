"""Loading a game."""

import json
import operator
import os
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, SupportsIndex
from weakref import WeakValueDictionary

from . import _native
from ._arguments import text
from ._batch import Batch
from ._errors import IllegalMoveError, warn
from ._planes import Planes
from ._state import State

Path = str | os.PathLike[str]


class _Encoding(NamedTuple):
    facts: list[str]
    moves: list[str]
    fingerprint: str
    is_complete: bool
    has_parts: bool


_games_by_handle: "WeakValueDictionary[int, Game]" = WeakValueDictionary()


class Game:
    """A game that is ready to play. `load` makes one. It never changes, and can be pickled and shared by threads.

    Two games are equal if they have the same rules in the same order, whatever their layout and comments.

    Attributes:
        name: What the game is called.
        rules: The text of its rulesheet.
        roles: Its roles in the rulesheet's order, which is that of goals and rewards. Chance, `random`, is among them.
        players: The roles that take a player, which are all but chance.
        is_hidden: Whether a role learns only what the rules tell it.
        kernel: The instructions that its circuit runs on, such as `avx2` or `neon`. None if it is interpreted.
    """

    def __init__(self, native: _native.Game) -> None:
        if not isinstance(native, _native.Game):
            raise TypeError("use anygame.load to make a game")
        self._native = native
        self._roles = tuple(native.roles)
        self._has_warned = False
        self.name: str = native.texts[0]
        self.rules: str = native.texts[2]
        self.roles: list[str] = list(self._roles)
        self.players: list[str] = [role for place, role in enumerate(self._roles) if place != native.chance]
        self.is_hidden: bool = native.is_hidden
        self.kernel: str | None = native.kernel
        _games_by_handle[native.key] = self
        if native.fallback is not None:
            warn(native.fallback)

    @cached_property
    def facts(self) -> list[str]:
        """What each column of an observation stands for: a fact, or in a hidden game something that a role can know."""
        return list(self._encoding.facts)

    @cached_property
    def moves(self) -> list[str]:
        """What each action stands for: a player's move, or a part of one if `has_parts`."""
        return list(self._encoding.moves)

    @property
    def fingerprint(self) -> str:
        """A hash of `roles`, `facts` and `moves`. A model fits every game that has the same."""
        return self._encoding.fingerprint

    @property
    def is_complete(self) -> bool:
        """Whether it is proved that play can bring nothing that `facts` and `moves` lack."""
        return self._encoding.is_complete

    @property
    def has_parts(self) -> bool:
        """Whether moves are too many to list, so that one may take two actions."""
        return self._encoding.has_parts

    @cached_property
    def planes(self) -> Planes | None:
        """The layout of observations on the game's grid, or None if it has no grid."""
        layout = json.loads(self._native.planes())
        return None if layout is None else Planes(len(self._encoding.facts), **layout)

    def actions(self, move: str) -> list[int]:
        """The places in `moves` of the one or two actions that make a move."""
        actions = self._native.actions(text("move", move))
        if actions is None:
            raise ValueError(f"`{move}` is no numbered move of a player of {self.name}")
        return actions

    def initial_state(self) -> State:
        """The position in which play begins."""
        return State(self, self._native.initial_state())

    def batch(self, size: int, seed: int | None = None, *, threads: int = 1) -> Batch:
        """So many games, to be played in step. A seed gives the same games on every machine, with any `threads`."""
        return Batch(self, size, seed, threads=threads)

    def __repr__(self) -> str:
        return f"<anygame.Game {self.name}, for {', '.join(self.players)}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and self._native.digest == other._native.digest

    def __hash__(self) -> int:
        return hash(self._native.digest)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_game, self._native.texts

    def __deepcopy__(self, memo: object) -> "Game":
        return self

    @cached_property
    def _encoding(self) -> _Encoding:
        return _Encoding(**json.loads(self._native.encoding()))

    def _role(self, role: str | SupportsIndex) -> int:
        """The place of a role that is given by its name or by that place."""
        if role in self._roles:
            return self._roles.index(role)
        if not isinstance(role, str) and 0 <= operator.index(role) < len(self._roles):
            return operator.index(role)
        raise ValueError(f"{self.name} has no role {role!r}; its roles are {', '.join(self._roles)}")

    def _move_text(self, move: str | SupportsIndex) -> str:
        """A move that is given as text or as an action."""
        if isinstance(move, str):
            return move
        if not isinstance(move, SupportsIndex):
            raise TypeError(f"a move is text, or its place in game.moves, and not {move!r}")
        if not 0 <= operator.index(move) < len(self._encoding.moves):
            raise IllegalMoveError(f"{self.name} has no action {move}")
        return self._encoding.moves[move]

    def _grid(self) -> Planes:
        if self.planes is None:
            raise ValueError(f"{self.name} has no grid, and so no planes")
        return self.planes

    def _warn_of_overflow(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            warn(f"play in {self.name} has come to a fact or move without a number, which the arrays leave out")


def game_of(native: _native.Game) -> Game:
    return _games_by_handle.get(native.key) or Game(native)


@lru_cache(maxsize=8)
def _compile(name: str, origin: str, rules: str, board: str | None, data: str | None) -> _native.Game:
    native = _native.Game(name, origin, rules, board, data)
    if native.obstacle is not None:
        warn(f"{name} runs on the interpreter, which is slower, because {native.obstacle}")
    return native


def _restore_game(name: str, origin: str, rules: str, board: str | None) -> Game:
    """Pickles name this function and its module, so neither may change."""
    return game_of(_compile(name, origin, rules, board, None))


def load(
    game: Path | None = None,
    *,
    rules: str | None = None,
    name: str | None = None,
    hidden: bool = False,
    data: Path | None = None,
) -> Game:
    """Loads a game, and compiles it unless the data folder has that already.

    Args:
        game: As on the command line: the name of a shipped or stored game, a rulesheet's file, a game's folder or a
            saved Gamemaster page. `:NAME` after it picks a variant.
        rules: The text of a rulesheet in Epilog or KIF, in place of `game`.
        name: What to call it in messages and standings, in place of its own name.
        hidden: Hides from each role all that `sees` does not tell it, as the fact `information(hidden)` does.
        data: The data folder, in place of `ANYGAME_DATA` or the platform's.

    Raises:
        GameNotFoundError: Nothing has that name.
        RulesError: The rules have a fault.
    """
    folder = None if data is None else os.fspath(data)
    if (game is None) == (rules is None):
        raise TypeError("give either the name of a game or rules=")
    own_name, origin, board = "game", "the rules", None
    if game is not None:
        own_name, origin, rules, board, warning = json.loads(_native.Game.find(reference(game), folder))
        if warning is not None:
            warn(warning)
    rules = _native.Game.hiding(text("rules", rules)) if hidden else text("rules", rules)
    return Game(_compile(own_name if name is None else text("name", name), origin, rules, board, folder))


def reference(game: Path) -> str:
    path = text("a game's name", os.fspath(game) if isinstance(game, os.PathLike) else game)
    if "\n" in path:
        raise ValueError("this looks like the text of a rulesheet, which goes in rules=")
    return path


def as_game(game: Game | Path) -> Game:
    return game if isinstance(game, Game) else load(game)


def games(*, data: Path | None = None) -> list[str]:
    """The names of the shipped and stored games."""
    return _native.Game.names(None if data is None else os.fspath(data))
