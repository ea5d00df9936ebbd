"""Serves a Python player to other people's referees."""

import atexit
import ctypes
import inspect
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from . import _native
from ._arguments import clock, whole
from ._player import Entrant, Player
from ._seat import Seat, as_player, explain, name_of, unshared

# The seconds that Python's exit waits for players that are thinking.
EXIT_PATIENCE = 2

_open_servers: set["PlayerServer"] = set()
_thinking_threads: set[int] = set()
_is_exiting = threading.Event()


class _ServedSeat(Seat):
    @contextmanager
    def thinking(self) -> Iterator[None]:
        if _is_exiting.is_set():
            raise SystemExit
        _thinking_threads.add(threading.get_ident())
        try:
            yield
        finally:
            _thinking_threads.discard(threading.get_ident())


@atexit.register
def _end_thinking() -> None:
    """Python aborts if it exits while one of the engine's threads is in a player's code."""
    _is_exiting.set()
    for server in list(_open_servers):
        server.close()
    for thread in list(_thinking_threads):
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(SystemExit))
    deadline = time.monotonic() + EXIT_PATIENCE
    was_thinking = bool(_thinking_threads)
    while was_thinking and time.monotonic() < deadline:
        was_thinking = bool(_thinking_threads)
        time.sleep(0.05)


class PlayerServer:
    """Serves a player over HTTP in the background, until it is closed or its `with` block ends.

    It speaks the classic protocol, GDL-II's and Gamemaster's. Each match gets a new object of a class, or a shallow
    copy of an object, and runs on a thread of its own. Errors are printed, and a legal move is sent in their place.

    Args:
        player: A `Player` or its class, or a function of a state and its legal moves.
        port: 0 picks a free one.
        name: What it calls itself.
        margin: The seconds kept back from each clock for the network. By default it is 15% of the clock, up to 1.
        max_matches: Past this many at once, it answers that it is busy.

    Attributes:
        url: Its address, which a match takes as a player.
    """

    def __init__(
        self,
        player: Entrant,
        port: int = 9147,
        *,
        host: str = "127.0.0.1",
        name: str = "anygame",
        margin: float | None = None,
        max_matches: int = 16,
    ) -> None:
        if isinstance(player, str):
            raise TypeError(f"this serves Python's own players; the command `anygame player {player}` serves others")
        if not re.fullmatch(r"[a-z][A-Za-z0-9_]*", name):
            raise ValueError(f"name must be a small letter and then letters, digits or _, not {name!r}")
        if not inspect.isclass(player):
            as_player(player)

        def make() -> Player:
            return as_player(unshared(player))

        def report(failure: BaseException | str) -> None:
            if not _is_exiting.is_set():
                print(explain(name_of(player), failure), file=sys.stderr)

        self._native = _native.Server(
            lambda: _ServedSeat(make, report),
            name,
            host,
            whole("port", port, 0, 65535),
            None if margin is None else clock("margin", margin),
            whole("max_matches", max_matches),
        )
        self.url: str = self._native.url
        _open_servers.add(self)

    def close(self) -> None:
        """Stops listening."""
        _open_servers.discard(self)
        self._native.close()

    def __enter__(self) -> "PlayerServer":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def serve(player: Entrant, port: int = 9147, **options: Any) -> None:
    """Serves a player over HTTP until Ctrl-C. The arguments are those of `PlayerServer`."""
    with PlayerServer(player, port, **options) as server:
        try:
            print(f"{name_of(player)} plays at {server.url} (Ctrl-C stops it)", flush=True)
            while True:
                time.sleep(3600)
        except KeyboardInterrupt:
            pass
