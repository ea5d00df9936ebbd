#!/usr/bin/env python3
"""Times `anygame solve` and OpenSpiel's CFR+ to the same exploitability in Leduc poker. It needs `open_spiel`."""

import argparse
import json
import resource
import statistics
import subprocess
import tempfile
import time

import pyspiel

CHIPS = 0.001
POINTS_A_CHIP = 3

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--anygame", default="target/release/anygame")
parser.add_argument("--game", default="../shared/games/hidden/leduc_poker.kif")
parser.add_argument("--runs", type=int, default=3)
args = parser.parse_args()


def ours() -> float:
    """The processor time of the whole command: with reading the rules, compiling them, and measuring."""
    with tempfile.TemporaryDirectory() as data:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [args.anygame, "solve", args.game, "--exploitability", str(CHIPS * POINTS_A_CHIP), "--data", data]
        assert json.loads(subprocess.run([*command, "--json"], capture_output=True, check=True).stdout)["solved"]
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def theirs(rounds: int | None = None) -> tuple[int, float]:
    """The rounds that it needs, and their processor time alone. Given the rounds, it measures nothing between them."""
    game = pyspiel.load_game("leduc_poker")
    solver = pyspiel.CFRPlusSolver(game)
    done, seconds = 0, 0.0
    while done != rounds and (rounds or pyspiel.exploitability(game, solver.average_policy()) > CHIPS):
        began = time.process_time()
        solver.evaluate_and_update_policy()
        done, seconds = done + 1, seconds + time.process_time() - began
    return done, seconds


needed, _ = theirs()
pairs = [(ours(), theirs(needed)[1]) for _ in range(args.runs)]
own, other = (statistics.median(times) for times in zip(*pairs))
print(f"anygame {own:.3f} s, OpenSpiel {other:.2f} s in {needed} rounds: 1/{other / own:.0f} of the time")
