"""A position, and what a role knows of one."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._drawing import Drawing

if TYPE_CHECKING:
    from ._game import Game

Move = str | SupportsIndex
Role = str | SupportsIndex

MOST_JOINT_MOVES = 1_000_000


class State:
    """A position. It never changes, can be hashed and pickled, and draws itself in a notebook.

    Two states are equal if they have the same facts. In a game with a repetition rule, a state also remembers how it
    was reached, and its moves and its end follow the rule.

    Attributes:
        game: The game that it is a position of.
    """

    __slots__ = ("_native", "game")

    def __init__(self, game: "Game", native: _native.State) -> None:
        self.game = game
        self._native = native

    @property
    def facts(self) -> list[str]:
        """All that holds in it, as sorted text. In a hidden game that includes the secrets."""
        return self._native.facts()

    @property
    def is_over(self) -> bool:
        """Whether play has ended."""
        return self._native.is_over

    @property
    def goals(self) -> list[float]:
        """Each role's goal as it stands, in the order of `game.roles`."""
        return self._native.goals()

    @property
    def to_move(self) -> list[str]:
        """The roles that have a choice, or if none has, those that make their only move. Chance may be among them."""
        return [self.game._roles[role] for role in self._movers()]

    def legal_moves(self, role: Role | None = None) -> list[str]:
        """A role's moves, as sorted text.

        Without a role, it is all that `play` accepts: the moves of the role that is to move, or where several have a
        choice, each combination, as in `[rock,paper]`.
        """
        if role is not None:
            return self._native.legal_moves(self.game._role(role))
        lists = [self._native.legal_moves(mover) for mover in self._movers()]
        if len(lists) < 2:
            return lists[0] if lists else []
        if len(lists[0]) == 1:
            return next((moves for moves in lists if moves != ["noop"]), lists[0])
        if math.prod(map(len, lists)) > MOST_JOINT_MOVES:
            raise ValueError(f"the moves of {' and '.join(self.to_move)} are too many to combine; name a role")
        return [f"[{','.join(moves)}]" for moves in itertools.product(*lists)]

    def odds(self) -> dict[str, float]:
        """Chance's legal moves, each with its probability. Empty unless chance acts here."""
        return dict(sorted(self._native.odds()))

    def play(self, move: Move | Sequence[Move] | Mapping[str, Move]) -> "State":
        """The state after a move, which is given as text or as its place in `game.moves`.

        Where several roles have a choice, it takes a list in the order of `to_move`, or a dict by role.

        Raises:
            IllegalMoveError: It is not legal.
        """
        game = self.game
        if isinstance(move, str):
            return State(game, self._native.play(move))
        if isinstance(move, Mapping):
            moves = [(game._role(role), game._move_text(each)) for role, each in move.items()]
            return State(game, self._native.play_roles(moves))
        if isinstance(move, Sequence):
            texts = [game._move_text(each) for each in move]
            return self.play(texts[0] if len(texts) == 1 else f"[{','.join(texts)}]")
        return self.play(game._move_text(move))

    def percepts(self, role: Role) -> list[str]:
        """What `sees` shows a role of this position, in a hidden game in Epilog."""
        if not self.game.is_hidden or self.game._native.is_kif:
            raise ValueError("only a hidden game in Epilog has percepts of a position")
        return self._native.percepts(self.game._role(role))

    def observation(self) -> NDArray[np.uint8]:
        """The state as a batch shows it: 0 or 1 for each of `game.facts`."""
        if self.game.is_hidden:
            raise ValueError("what a role knows of a hidden game depends on the whole match; use a batch or a View")
        return _observation(self.game, self._native)

    def legal_mask(self, role: Role | None = None) -> NDArray[np.bool_]:
        """For each of `game.moves`, whether it is legal for a role, by default the first player that is to move."""
        players = [mover for mover in self._movers() if mover != self.game._native.chance]
        mask = np.zeros(len(self.game._encoding.moves), np.bool_)
        for place in players[:1] if role is None else [self.game._role(role)]:
            actions, has_all = self._native.offer(place)
            mask[actions] = True
            if not has_all:
                self.game._warn_of_overflow()
        return mask

    def _movers(self) -> list[int]:
        actors = self._native.actors
        return [role for role, count in actors if count > 1] or [role for role, _ in actors]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self._native.is_same(other._native)

    def __hash__(self) -> int:
        return self._native.key()

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_state, (self.game, *self._native.save())

    def __repr__(self) -> str:
        standing = f"over with goals {self.goals}" if self.is_over else f"{' and '.join(self.to_move)} to move"
        return f"<anygame.State of {self.game.name}, {standing}>"

    def __str__(self) -> str:
        """The board as text."""
        return Drawing(self.game._native, self.facts).text

    def _repr_svg_(self) -> str:
        return Drawing(self.game._native, self.facts).svg()


def _restore_state(game: "Game", symbols: list[tuple[str, int]], path: list[int]) -> State:
    """Pickles name this function and its module, so neither may change."""
    return State(game, game._native.restore_state(symbols, path))


def _observation(game: "Game", source: _native.State | _native.View) -> NDArray[np.uint8]:
    observation = np.zeros(len(game._encoding.facts), np.uint8)
    if not source.write_observation(observation):
        game._warn_of_overflow()
    return observation


class View:
    """All that a role knows in a match with hidden information. A player gets this in place of a `State`.

    Attributes:
        game: The game that is being played.
    """

    def __init__(self, game: "Game", native: _native.View, legal: Iterable[str]) -> None:
        self.game = game
        self._native = native
        self._legal = tuple(legal)

    @property
    def facts(self) -> list[str]:
        """The role's latest percepts, and in Epilog who has control."""
        return self._native.facts()

    @property
    def history(self) -> list[tuple[str | None, list[str]]]:
        """For the opening and for each step, the move that the role knows of, if any, and its percepts."""
        return self._native.history()

    def legal_moves(self) -> list[str]:
        """The role's own moves."""
        return list(self._legal)

    def observation(self) -> NDArray[np.uint8]:
        """What it knows as a batch shows that: 0 or 1 for each of `game.facts`."""
        return _observation(self.game, self._native)

    def legal_mask(self) -> NDArray[np.bool_]:
        """For each of `game.moves`, whether it is legal."""
        mask = np.zeros(len(self.game._encoding.moves), np.bool_)
        for actions in map(self.game._native.actions, self._legal):
            if actions is None:
                self.game._warn_of_overflow()
            else:
                mask[actions[0]] = True
        return mask

    def __repr__(self) -> str:
        return f"<anygame.View of {self.game.name}: {' '.join(self.facts)}>"
