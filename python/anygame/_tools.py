"""The solver and the checker."""

import json
import os
from dataclasses import dataclass

from . import _native
from ._arguments import LONGEST_CLOCK, clock, real, text, whole
from ._game import Game, Path, as_game, reference
from ._state import State


@dataclass(frozen=True)
class Solution:
    """What `solve` found.

    Attributes:
        is_solved: Whether the goals are proved. If not, they and the line are the best that were found, or empty.
        goals: Each role's goal under best play. With chance or mixed strategies, these are expected values.
        line: The steps of best play, each as `State.play` takes it.
        reason: Why it is not solved.
        exploitability: With hidden information, what a best response could still gain, in goal points.
    """

    is_solved: bool
    goals: list[float]
    line: list[str]
    reason: str | None
    exploitability: float | None


def solve(position: State | Game | Path, seconds: float = 10, *, memory: int = 1024) -> Solution:
    """Tries to prove the value of a state, or of a game's start, within so many seconds and MB.

    A game with hidden information has a value only at its start, and no line.
    """
    state = position if isinstance(position, State) else as_game(position).initial_state()
    found = json.loads(_native.solve(state._native, clock("seconds", seconds), whole("memory", memory, 1, 32_000)))
    return Solution(is_solved=found["reason"] is None, **found)


@dataclass(frozen=True)
class Finding:
    """A fault in a game.

    Attributes:
        severity: `error` or `warning`.
        code: A stable name for the kind of fault.
        file: `rulesheet`, `board`, `stylesheet` or `description`.
        help: A suggested fix.
        basis: `proved` if the text or a line of play shows it, and `sampled` if it held in the positions tried.
        moves: The steps that lead to it, if it came up in play.
    """

    severity: str
    code: str
    file: str
    line: int
    column: int
    message: str
    help: str | None
    basis: str
    moves: list[str] | None

    def __str__(self) -> str:
        advice = f" ({self.help})" if self.help else ""
        return f"{self.severity} in the {self.file}, line {self.line}, column {self.column}: {self.message}{advice}"


@dataclass(frozen=True)
class CheckReport:
    """What `check` found.

    Attributes:
        findings: In the order of the text.
        positions: How many positions were tried.
        is_exhaustive: Whether those are all that the game has. If not, others may have faults.
    """

    findings: list[Finding]
    positions: int
    is_exhaustive: bool

    @property
    def errors(self) -> list[Finding]:
        """The findings that keep the game from being played as it is meant."""
        return [finding for finding in self.findings if finding.severity == "error"]

    def __str__(self) -> str:
        extent = f"{self.positions} position(s) were sampled; others may have faults."
        if self.is_exhaustive:
            extent = f"All {self.positions} positions were explored."
        return "\n".join([*map(str, self.findings), extent if self.positions else "It was not played."])


def check(
    game: Game | Path | None = None,
    *,
    rules: str | None = None,
    seconds: float = 2.5,
    gamemaster: bool = False,
    data: Path | None = None,
) -> CheckReport:
    """Finds the faults in a game, which need not load: by reading it, and then by playing it for about so long.

    Args:
        game: A game, or what `load` takes. So are `rules` and `data`.
        gamemaster: Also warns of what works here, but not in Stanford's Gamemaster.
    """
    if (game is None) == (rules is None):
        raise TypeError("give either a game or rules=")
    name, board = None, None
    if isinstance(game, Game):
        _, _, rules, board = game._native.texts
    elif game is not None:
        name = reference(game)
    else:
        text("rules", rules)
    time = real("seconds", seconds, 0, LONGEST_CLOCK)
    folder = None if data is None else os.fspath(data)
    report = json.loads(_native.check(name, rules or "", board, time, bool(gamemaster), folder))
    explored = report["explored"] or {"positions": 0, "complete": False}
    return CheckReport([Finding(**each) for each in report["diagnostics"]], explored["positions"], explored["complete"])
