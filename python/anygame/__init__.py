"""Any game from its rules: a fast learning environment, a referee, a solver and a strong opponent.

    >>> import anygame
    >>> batch = anygame.load("connectfour").batch(1024, seed=0)
    >>> rewards, done = batch.step(batch.sample())

The names listed here are the interface, with the modules `anygame.pettingzoo` and `anygame.gymnasium`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._errors import AnygameWarning, GameNotFoundError, IllegalMoveError, RulesError
from ._native import VERSION as __version__

if TYPE_CHECKING:
    from ._batch import Batch
    from ._game import Game, games, load
    from ._match import Match, PlayerError, Score, Series, match, series
    from ._planes import Planes
    from ._player import Player
    from ._search import Advice, Examples, SearchPlayer, search, self_play
    from ._serve import PlayerServer, serve
    from ._state import State, View
    from ._tools import CheckReport, Finding, Solution, check, solve
    from ._tournament import Standing, Standings, tournament
else:
    _MODULES = [
        "_game",
        "_state",
        "_batch",
        "_planes",
        "_player",
        "_match",
        "_tournament",
        "_serve",
        "_search",
        "_tools",
    ]

    def __getattr__(name: str) -> object:
        """Imports the rest when it is first wanted, so that the `anygame` command does not wait for NumPy."""
        if name in ("gymnasium", "pettingzoo"):
            return import_module(f".{name}", __name__)
        if name not in __all__:
            raise AttributeError(f"module 'anygame' has no attribute {name!r}")
        for module in _MODULES:
            defined = vars(import_module(f".{module}", __name__))
            globals().update({name: defined[name] for name in __all__ if name in defined})
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__all__, *(name for name in globals() if name.startswith("__"))})


__all__ = [
    "Advice",
    "AnygameWarning",
    "Batch",
    "CheckReport",
    "Examples",
    "Finding",
    "Game",
    "GameNotFoundError",
    "IllegalMoveError",
    "Match",
    "Planes",
    "Player",
    "PlayerError",
    "PlayerServer",
    "RulesError",
    "Score",
    "SearchPlayer",
    "Series",
    "Solution",
    "Standing",
    "Standings",
    "State",
    "View",
    "__version__",
    "check",
    "games",
    "load",
    "match",
    "search",
    "self_play",
    "series",
    "serve",
    "solve",
    "tournament",
]
