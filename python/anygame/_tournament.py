"""Tournaments between Python objects and other players."""

import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from . import _native
from ._arguments import match_terms, one_of, whole
from ._errors import warn
from ._game import Game, Path, as_game
from ._match import FirstFailures
from ._player import Entrant
from ._seat import name_of, seated


@dataclass(frozen=True)
class Standing:
    """One player's row in a tournament's table.

    Attributes:
        rating: On Elo's scale, with a mean of 1500.
        margin: Half the width of the rating's 95% interval.
        errors: Its errors in moves, by kind.
        against: The percentage of the points that it took from each rival that it met.
    """

    name: str
    rating: float
    margin: float
    matches: int
    wins: int
    draws: int
    losses: int
    mean_goal: float
    errors: dict[str, int]
    against: dict[str, float]


@dataclass(frozen=True)
class Standings:
    """The result of a tournament. It prints as a table.

    Attributes:
        rows: The highest rating first.
        by_game: The same for each game alone.
        distinct_matches: How many did not repeat an earlier one, move for move.
        models: By game, the name of the model that `best` played with, if it had one.
    """

    rows: list[Standing]
    by_game: dict[str, list[Standing]] = field(repr=False)
    matches: int
    distinct_matches: int
    conclusion: str
    seed: int
    models: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        width = max([len("player"), *(len(row.name) for row in self.rows)])
        lines = [f"{'player':{width}}       rating   wins  draws  losses  errors"]
        for row in self.rows:
            counts = f"{row.wins:5}  {row.draws:5}  {row.losses:6}  {sum(row.errors.values()):6}"
            lines.append(f"{row.name:{width}}  {row.rating:5.0f} ± {row.margin:<3.0f}  {counts}")
        summary = f"{self.matches} matches, {self.distinct_matches} of them distinct; seed {self.seed}."
        return "\n".join([*lines, f"{summary} {self.conclusion}"])


def _rows(table: list[dict[str, Any]]) -> list[Standing]:
    return [Standing(**{each.name: row[each.name] for each in fields(Standing)}) for row in table]


def tournament(
    games: Game | Path | Sequence[Game | Path],
    players: Sequence[Entrant] | Mapping[str, Entrant],
    *,
    format: str = "round-robin",
    rounds: int | None = None,
    openings: int = 0,
    start_clock: float = 10,
    play_clock: float = 1,
    penalty: str = "random",
    seed: int | None = None,
) -> Standings:
    """Plays a tournament in this process, one match after another, and rates the players. It stores no match.

    Args:
        games: One game or several, each as for `series`.
        players: Players as for `series`, in a list or in a dict by name.
        format: `"round-robin"`, `"swiss"` or `"knockout"`.
        rounds: By default 1, or in a Swiss as many as it takes to find a winner.

    The other arguments are those of `series`.
    """
    loaded = [as_game(game) for game in ([games] if isinstance(games, Game | str | os.PathLike) else games)]
    if isinstance(players, str):
        raise TypeError("players must be a list, or a dict by name")
    named = list(players.items()) if isinstance(players, Mapping) else [(name_of(each), each) for each in players]
    names = [name for name, _ in named]
    if len(set(names)) < len(names):
        raise ValueError(f"two players are called {max(names, key=names.count)}; name them in a dict")
    request = {
        "name": "python",
        "games": [str(place) for place in range(len(loaded))],
        "players": [{"name": str(name), "player": each if isinstance(each, str) else ""} for name, each in named],
        "format": one_of("format", format, ("round-robin", "swiss", "knockout")),
        "rounds": None if rounds is None else whole("rounds", rounds),
        **match_terms(openings, start_clock, play_clock, penalty, seed),
    }
    failures = FirstFailures()

    def seat(places: list[int]) -> Sequence[object]:
        return seated([named[place][1] for place in places], failures.add)

    with tempfile.TemporaryDirectory() as folder:
        results = json.loads(_native.tournament([game._native for game in loaded], json.dumps(request), seat, folder))
    failures.warn()
    for failure in results["failures"]:
        warn(failure)
    return Standings(
        rows=_rows(results["standings"]),
        by_game={game: _rows(table) for game, table in results["by_game"].items()},
        matches=results["matches"],
        distinct_matches=results["distinct_matches"],
        conclusion=results["conclusion"],
        seed=results["seed"],
        models=results["models"],
    )
