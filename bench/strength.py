#!/usr/bin/env python3
"""Plays the matches behind the tables of docs/players.md, and prints a line for each pairing."""

import argparse
import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

THREE_ROLES = ["chinesecheckers3", "ttt3tp", "3pConnectFour", "chineseCheckers3", "ttcc4.kif", "pacman3p"]
SIMULTANEOUS = """biddingTicTacToe blocker bomberman2p chinook.kif connectFourSimultaneous gt_prisoner
    gt_two_thirds_6p racer4 roshambo2 smallest_4player switches.kif ticTicToe""".split()
LEVELS = ["beginner", "easy", "medium", "hard", "full"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sections", nargs="+", help="rival, levels, leafy, many, hidden, puzzles or clock")
parser.add_argument("--anygame", default="target/release/anygame")
parser.add_argument("--games", type=Path, default=Path("../shared/games"), help="has epilog/, kif/ and hidden/")
parser.add_argument("--only", nargs="*", help="the games to keep")
parser.add_argument("--player", default="best:threads=1,time=0.1", help="for rival: our player")
parser.add_argument("--opponent", help="for rival: any player, such as another program's http://127.0.0.1:9147")
parser.add_argument("--matches", type=int, default=40, help="for rival and levels")
parser.add_argument("--openings", type=int, default=4, help="for rival: the random steps that begin a match")
parser.add_argument("--start-clock", type=float, default=10, help="for rival")
parser.add_argument("--play-clock", type=float, default=2, help="for rival")
args = parser.parse_args()


def rulesheet(game: str) -> str:
    """The published rulesheet if there is one, and else the shipped game."""
    paths = [args.games / "epilog" / f"{game}.hrf", args.games / "kif" / game, args.games / "kif" / f"{game}.kif"]
    paths.append(args.games / "hidden" / f"{game}.kif")
    return next((str(path) for path in paths if path.is_file()), game)


def anygame(*words: object) -> dict[str, Any]:
    command = [args.anygame, *map(str, words), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, text=True, check=False).stdout)


def roles(game: str) -> list[str]:
    names = anygame("bench", rulesheet(game), "--engine", "interpreter", "--seconds", 0.01)["mean_goals"]
    return [name for name in names if name != "random"]


def pairing(
    games: list[str], ours: str, theirs: str, matches: int, clock: float = 1, start: float = 10, openings: int = 0
) -> None:
    for game in games:
        if args.only and game not in args.only:
            continue
        seats = len(roles(game))
        count = -(-matches // seats) * seats
        options = ["--matches", count, "--rotate", "--seed", 1, "--play-clock", clock, "--start-clock", start]
        options += ["--openings", openings]
        first, *others = anygame("match", rulesheet(game), ours, *[theirs] * (seats - 1), *options)["players"]
        low, high = (round(100 * bound) for bound in first["share_interval"])
        rival = sum(other["mean_goal"] for other in others) / len(others)
        errors = first["errors"], sum(other["errors"] for other in others)
        print(
            f"{game}: {ours} against {theirs}, {count} matches: {100 * first['share']:.1f}% ({low}-{high}), "
            f"mean goal {first['mean_goal']:.1f} to {rival:.1f}, errors {errors}",
            flush=True,
        )


def puzzles() -> None:
    for path in sorted([*args.games.glob("epilog/*.hrf"), *args.games.glob("kif/*.kif")]):
        if path.name.startswith("test_") or (args.only and path.stem not in args.only) or len(roles(str(path))) != 1:
            continue
        goal = anygame("match", path, "best:threads=1", "--seed", 1)["players"][0]["mean_goal"]
        proof = anygame("solve", path) if goal < 100 else {"solved": False}
        is_highest = goal >= 100 or (proof["solved"] and goal >= max(proof["goals"].values()))
        print(f"{path.name}: {goal:g}{'' if is_highest else ' (not shown to be the highest)'}", flush=True)


def timed(player: str, seconds: float) -> str:
    return f"{player}:threads=1,time={seconds}"


def levels() -> None:
    games = args.only or ["games/connectfour", "games/skirmish"]
    for weaker, stronger in zip(["random", *LEVELS], LEVELS):
        ours, theirs = (f"{timed('best', 0.1)},level={name}" for name in (stronger, weaker))
        pairing(games, ours, "random" if weaker == "random" else theirs, args.matches, openings=2)


def leafy() -> None:
    """Both scores rise with the match's length, so each player's own matches are compared too."""
    for ours, theirs in [("best", "uct"), ("best", "best"), ("uct", "uct")]:
        pairing(["games/leafymcfairface"], timed(ours, 0.01), timed(theirs, 0.01), 100)


def rival() -> None:
    """On the games of --only."""
    pairing(args.only or [], args.player, args.opponent, args.matches, args.play_clock, args.start_clock, args.openings)


SECTIONS: dict[str, Callable[[], None]] = {
    "rival": rival,
    "leafy": leafy,
    "many": lambda: pairing(THREE_ROLES + SIMULTANEOUS, timed("best", 0.005), timed("uct", 0.005), 100),
    "hidden": lambda: pairing(["kriegtictactoe", "latenttictactoe"], timed("best", 0.02), "random", 1000),
    "puzzles": puzzles,
    "clock": lambda: pairing(["skirmish"], "best", "mcts", 30, clock=0.1),
    "levels": levels,
}

for section in args.sections:
    SECTIONS[section]()
