"""Runs a `python:FILE` player for one match, in a process that the referee has started.

The first line of input has the file. Each later one has a message of the game's protocol, and gets a line in answer.
What the player prints goes to standard error, with a mark after each message's part.
"""

import contextlib
import inspect
import json
import os
import queue
import signal
import sys
import threading
import time
import types
from typing import Any, TextIO

from . import _native, _sandbox
from ._player import Player
from ._seat import Seat, as_player, describe, explain

END_OF_MESSAGE = b"\x1e"

Request = tuple[dict[str, Any], float]


def find_player(path: str, text: str, class_name: str | None) -> Any:
    """Runs the file as a module, and gives what is named, its `player`, its only class, or its `choose`."""
    # Under the file's own name, a process that the player starts can import what it is handed.
    name = os.path.splitext(os.path.basename(path))[0]
    module = types.ModuleType("anygame_player" if name in sys.modules or name in sys.stdlib_module_names else name)
    module.__file__ = path
    sys.modules[module.__name__] = module
    sys.path.insert(0, os.path.dirname(path))
    exec(compile(text.removeprefix("\ufeff"), path, "exec"), vars(module))
    file = os.path.basename(path)
    if class_name is not None:
        if not hasattr(module, class_name):
            raise LookupError(f"{file} has nothing called {class_name}")
        return getattr(module, class_name)
    if isinstance(getattr(module, "player", None), Player):
        return module.player
    own = [each for each in vars(module).values() if inspect.isclass(each) and each.__module__ == module.__name__]
    classes = [each for each in own if hasattr(each, "choose")]
    leaves = [each for each in classes if not any(each in other.__mro__[1:] for other in classes)]
    if len(leaves) > 1:
        raise LookupError(f"{file} has several players; name one, as in python:{file},class={leaves[0].__name__}")
    if not leaves and not hasattr(module, "choose"):
        raise LookupError(f"{file} has no class with a method choose(self, state, legal), and no such function")
    return leaves[0] if leaves else module.choose


def take_streams() -> tuple[TextIO, TextIO]:
    """Keeps the referee's pipes from the player, whose output goes to standard error."""
    requests = open(os.dup(0), encoding="utf-8")
    answers = open(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, answers


def listen(requests: TextIO, inbox: "queue.SimpleQueue[Request]") -> None:
    """Ends the process when the referee has gone, even if the player is still thinking."""
    for line in requests:
        inbox.put((json.loads(line), time.monotonic()))
    os._exit(0)


class Session:
    def __init__(self, file: dict[str, Any]) -> None:
        self.file = file
        self.limits: dict[str, int] | None = file.get("sandbox")
        if self.limits:
            file["path"] = _sandbox.unpack(file)
        self.failures: list[BaseException | str] = []
        self.failure_to_start: str | None = None
        self.host = _native.Host(lambda: Seat(self.make, self.failures.append))

    def make(self) -> Player:
        return as_player(find_player(self.file["path"], self.file["text"], self.file["class"]))

    def describe(self, error: BaseException) -> str:
        return describe(error) + (_sandbox.remark_on(error, self.limits) if self.limits else "")

    def answer(self, message: str, received_at: float) -> dict[str, str]:
        """The host puts a legal move in place of a failure, while this referee wants to know of it."""
        if self.failure_to_start is not None:
            return {"error": self.failure_to_start}
        try:
            answer = {"reply": self.host.answer(message, time.monotonic() - received_at)}
        except ValueError as refusal:
            cause = self.failures[0] if self.failures else str(refusal)
            self.failure_to_start = cause if isinstance(cause, str) else self.describe(cause)
            answer = {"error": self.failure_to_start}
        if not self.failures:
            return answer
        failure = self.failures[0]
        self.failures.clear()
        answer = {"reply": failure} if isinstance(failure, str) else {"error": self.describe(failure)}
        return {**answer, "trace": explain(os.path.basename(self.file["path"]), failure)}


def main() -> None:
    # Ctrl-C is the referee's to deal with.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, answers = take_streams()
    inbox: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(requests, inbox), daemon=True).start()
    session = Session(inbox.get()[0])
    while True:
        request, received_at = inbox.get()
        answer = session.answer(request["message"], received_at)
        with contextlib.suppress(OSError, ValueError):
            sys.stderr.flush()
            os.write(2, END_OF_MESSAGE)
        print(json.dumps({"id": request["id"], **answer}), file=answers, flush=True)
