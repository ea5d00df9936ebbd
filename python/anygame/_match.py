"""Refereed matches."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from . import _native
from ._arguments import match_terms, whole
from ._errors import warn
from ._game import Game, Path, as_game
from ._player import Entrant
from ._seat import explain, name_of, seated
from ._state import State


@dataclass(frozen=True)
class PlayerError:
    """A player's error in a match.

    Attributes:
        step: The step in which it came, counted from 0. None at the start, where it costs nothing.
        kind: One of `late`, `illegal`, `unparsable`, `no-move`, `crashed` and `unreachable`.
        detail: The cause, with the file and line of an exception.
        reply: What the player answered, if it did.
    """

    role: str
    step: int | None
    kind: str
    detail: str
    reply: str | None
    seconds: float


@dataclass(frozen=True)
class Match:
    """A match that has been played.

    Attributes:
        players: By role, the name of its player.
        goals: Each role's result, in the order of `game.roles`.
        steps: For each step, the moves by role.
        state: The last position.
        errors: The players' errors.
        reason: Why it ended, unless it simply came to a terminal position.
    """

    players: dict[str, str]
    goals: list[float]
    steps: list[dict[str, str]] = field(repr=False)
    state: State = field(repr=False)
    errors: list[PlayerError]
    reason: str | None


@dataclass(frozen=True)
class Score:
    """One player's results in a series.

    Attributes:
        share: Its share of the match points, from 0 to 1. A win is one point, and a draw a half.
        share_interval: The 95% interval of that. A match that only repeats another does not narrow it.
        goal_margin: Half the width of the 95% interval of `mean_goal`, if there are distinct matches enough to tell.
    """

    name: str
    wins: int
    draws: int
    losses: int
    errors: int
    share: float
    share_interval: tuple[float, float]
    mean_goal: float
    goal_margin: float | None

    def __str__(self) -> str:
        low, high = self.share_interval
        return (
            f"{self.name}: {self.share:.1%} ({low:.0%} to {high:.0%}), {self.wins} won, {self.draws} drawn, "
            f"{self.losses} lost, {self.errors} errors, mean goal {self.mean_goal:.1f}"
        )


@dataclass(frozen=True)
class Series:
    """Matches between the same players.

    Attributes:
        scores: One for each player, in the order in which they were given.
        distinct_matches: How many did not repeat an earlier one, move for move.
    """

    scores: list[Score]
    matches: list[Match] = field(repr=False)
    distinct_matches: int
    seed: int

    def __str__(self) -> str:
        summary = f"{len(self.matches)} matches, {self.distinct_matches} of them distinct; seed {self.seed}"
        return "\n".join([*map(str, self.scores), summary])


class FirstFailures:
    """Keeps the first thing that went wrong with each Python player, to be warned of once play is over."""

    def __init__(self) -> None:
        self.explanations: dict[str, str] = {}

    def add(self, name: str, failure: BaseException | str) -> None:
        if name not in self.explanations:
            self.explanations[name] = explain(name, failure)

    def warn(self) -> None:
        for explanation in self.explanations.values():
            warn(explanation)


def series(
    game: Game | Path,
    players: Sequence[Entrant],
    matches: int = 100,
    *,
    rotate: bool = True,
    openings: int = 0,
    start_clock: float = 10,
    play_clock: float = 1,
    penalty: str = "random",
    seed: int | None = None,
) -> Series:
    """Referees matches between the same players, and adds up their results.

    Args:
        game: A game, or what `load` takes.
        players: One for each of `game.players`: a name as on the command line, such as `"best:time=0.1"`; a `Player`
            or its class; or a function of a state and its legal moves.
        rotate: Shifts the players along the roles after each match.
        openings: How many random steps each match begins with. They are the same for each rotation.
        start_clock: The seconds to prepare.
        play_clock: The seconds for each move.
        penalty: What an error in a move costs: a `"random"` move in its place, or a `"forfeit"`.
        seed: Fixes all that is random.
    """
    game = as_game(game)
    is_list = isinstance(players, Sequence) and not isinstance(players, str)
    if not is_list or len(players) != len(game.players) or not players:
        raise ValueError(f"{game.name} takes a list of {len(game.players)} player(s), for {', '.join(game.players)}")
    terms = {
        "matches": whole("matches", matches),
        "rotate": bool(rotate),
        **match_terms(openings, start_clock, play_clock, penalty, seed),
    }
    failures = FirstFailures()
    text, states = _native.play(game._native, seated(players, failures.add), terms)
    failures.warn()
    results = json.loads(text)
    names = [name_of(player) for player in players]
    played = [
        Match(
            players={role: names[seat] for role, seat in zip(game.players, record["seats"], strict=True)},
            goals=record["goals"],
            steps=record["steps"],
            state=State(game, state),
            errors=[PlayerError(**error) for error in record["errors"]],
            reason=record["reason"],
        )
        for record, state in zip(results["matches"], states, strict=True)
    ]
    scores = [
        Score(name, **{**score, "share_interval": tuple(score["share_interval"])})
        for name, score in zip(names, results["scores"], strict=True)
    ]
    return Series(scores, played, results["distinct"], results["seed"])


def match(
    game: Game | Path,
    players: Sequence[Entrant],
    *,
    openings: int = 0,
    start_clock: float = 10,
    play_clock: float = 1,
    penalty: str = "random",
    seed: int | None = None,
) -> Match:
    """Referees one match. The arguments are those of `series`."""
    return series(
        game, players, 1, openings=openings, start_clock=start_clock, play_clock=play_clock, penalty=penalty, seed=seed
    ).matches[0]
