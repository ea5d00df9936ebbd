#!/usr/bin/env python3
"""Plays random matches of the shipped games in step with OpenSpiel, and compares the legal moves and the results."""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

import pyspiel

NAMES = sorted(path.stem for path in (Path(__file__).parent / "twins").glob("*.py"))

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("games", nargs="*", default=NAMES)
parser.add_argument("--matches", type=int, default=200)
parser.add_argument("--anygame", default="target/release/anygame")
parser.add_argument("--folder", type=Path, help="take the games from here, and not from the binary")
args = parser.parse_args()


def anygame(*words):
    return json.loads(subprocess.run([args.anygame, *map(str, words), "--json"], stdout=subprocess.PIPE).stdout)


def traced_matches(game):
    game = args.folder / game if args.folder else game
    players = ["random" for role in anygame("show", game)["goals"] if role != "random"]
    with tempfile.TemporaryDirectory() as scratch:
        trace = Path(scratch) / "trace.jsonl"
        options = ["--matches", args.matches, "--seed", 1, "--engine", "circuit", "--play-clock", 60]
        anygame("match", game, *players, *options, "--trace", trace)
        with trace.open() as lines:
            for _, match in groupby(map(json.loads, lines), lambda line: line["match"]):
                yield list(match)


def follow(twin, lines):
    """Gives how the comparison ended."""
    for line in lines:
        place = f"{twin.game}, match {line['match']}, step {line['step']}"
        if difference := twin.parts_ways(line):
            return difference
        goals = [goal for role, goal in line["goals"].items() if role != "random"] if line["terminal"] else None
        if goals != twin.goals(line):
            sys.exit(f"{place}: the goals are {goals} here and {twin.goals(line)} in OpenSpiel\n{twin.state}")
        if goals is None:
            [ours], theirs = map(set, line["legal"].values()), twin.legal(line)
            if ours != theirs:
                sys.exit(f"{place}: only here {ours - theirs}, only in OpenSpiel {theirs - ours}\n{twin.state}")
            twin.play(*line["move"].values(), line)
    return "agree to the end"


for name in args.games:
    kind = importlib.import_module(f"twins.{name}").Game
    spiel_game = pyspiel.load_game(kind.spiel_game)
    endings = Counter(follow(kind(spiel_game.new_initial_state()), lines) for lines in traced_matches(kind.game))
    assert endings.total() == args.matches
    print(f"{kind.game}: {', '.join(f'{count} {ending}' for ending, count in endings.most_common())}", flush=True)
