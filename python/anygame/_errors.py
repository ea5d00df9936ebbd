"""The package's exceptions and its warning."""

import os
import sys
import warnings
from types import FrameType


class RulesError(ValueError):
    """A fault in a rulesheet, found when it is loaded or when play comes to it.

    Attributes:
        message: The cause.
        code: A stable name for the kind of fault, such as `unclosed-bracket`.
        origin: The rulesheet's file or name.
        line: Counted from 1, as is `column`.
        text: The text of that line.
        help: A suggested fix, or None.
    """

    def __init__(
        self, message: str, code: str, origin: str, line: int, column: int, text: str, help: str | None = None
    ) -> None:
        super().__init__(message, code, origin, line, column, text, help)
        self.message = message
        self.code = code
        self.origin = origin
        self.line = line
        self.column = column
        self.text = text
        self.help = help

    def __str__(self) -> str:
        first = max(0, self.column - 60)
        excerpt = self.text[first : first + 120].replace("\t", " ")
        advice = f" ({self.help})" if self.help else ""
        place = f"\n    {excerpt}\n    {' ' * (self.column - 1 - first)}^" if excerpt.strip() else ""
        return f"{self.origin}, line {self.line}, column {self.column}: {self.message}{advice}{place}"


class IllegalMoveError(ValueError):
    """A move or an action that is not legal. Nothing has changed. In a batch, `lane` is the first lane with one."""

    def __init__(self, message: str, lane: int | None = None) -> None:
        super().__init__(message)
        self.lane = lane


class GameNotFoundError(ValueError):
    """No game, file or folder has the name."""


class AnygameWarning(UserWarning):
    """Something works, but more slowly or less fully than it should."""


def warn(message: str) -> None:
    """Warns at the line of the caller's own code."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame = frame.f_back
        level += 1
    warnings.warn(message, AnygameWarning, stacklevel=level)
