#!/usr/bin/env python3
"""Prints anygame's playouts a second beside the yardstick and the peers at hand.

Each round measures both sides one after the other, and a ratio is the median of the rounds'
ratios, so that it holds while a shared machine's speed drifts. docs/performance.md has the method.
"""

from __future__ import annotations

import argparse
import functools
import importlib.util
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
YARDSTICK_GAMES = ["tictactoe", "connectfour", "breakthrough", "leafymcfairface", "skirmish"]
INTERPRETER_GAMES = [*YARDSTICK_GAMES, "hex7x7"]
# Each KIF game, and OpenSpiel's version of it if there is one.
KIF_GAMES = {
    "ticTacToe": "tic_tac_toe",
    "connectFour": "connect_four(columns=8,rows=6)",
    "breakthrough": "breakthrough",
    "reversi": "othello",
    "speedChess": None,
    "skirmishNew": None,
}
TWINS = {
    "kif/ticTacToe.kif": "tictactoe",
    "kif/connectFour.kif": "connectfour",
    "kif/breakthrough.kif": "breakthrough",
    "epilog/badtictactoe.hrf": "tictactoe",
    "epilog/badconnectfour.hrf": "connectfour",
}
HARD_GAMES = {
    "hard/chess.kif": "chess",
    "kif/hex.kif": "hex(board_size=9)",
    "hard/linesOfAction.kif": "lines_of_action",
    "hard/kalah.hrf": "mancala",
    "hard/go7.hrf": "go(board_size=7,komi=9.5)",
    "hard/quoridor.hrf": "quoridor",
    "kif/amazons.kif": "amazons(board_size=10)",
}
SECTIONS = ["yardstick", "twins", "peers", "hard", "interpreter", "loading"]

Measure = Callable[[], float]


def output(*command: object) -> str:
    return subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def rate(value: float) -> str:
    unit, suffix = (1e6, "M") if value >= 1e6 else (1e3, "k") if value >= 1e3 else (1, "")
    return f"{value / unit:.3g}{suffix}" if value / unit < 999.5 else f"{value / unit:.0f}{suffix}"


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |", flush=True)


def open_spiel_rate(name: str, seconds: float) -> float:
    import pyspiel

    rollouts = 100
    game, evaluator = pyspiel.load_game(name), pyspiel.RandomRolloutEvaluator(rollouts, 1)
    # Python cannot call the evaluator, but a search of one simulation does just that.
    state, search = game.new_initial_state(), pyspiel.MCTSBot(game, evaluator, 1.0, 1, 10, False, 1, False)
    began, count = time.perf_counter(), 0
    while time.perf_counter() - began < seconds:
        search.mcts_search(state)
        count += rollouts
    return count / (time.perf_counter() - began)


def open_spiel_length(name: str) -> float:
    """The mean number of moves in a random match."""
    import pyspiel

    game, chooser, lengths = pyspiel.load_game(name), random.Random(1), []
    for _ in range(200):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(chooser.choice(state.legal_actions()))
        lengths.append(state.move_number())
    return statistics.mean(lengths)


def wide_connect_four(columns: int, has_tables: bool) -> str:
    """The shipped rules, which find lines by arithmetic, or the same with a table of steps."""
    rules = (ROOT / "games/connectfour/rules.hrf").read_text()
    if has_tables:
        rules = re.sub(r"plus\((\w+),(D[XY]),", r"step(\1,\2,", rules)
        rules += "step(A,D,B) :- column(A) & member(D,[-1,0,1]) & plus(A,D,B) & column(B)\n"
    return rules + " ".join(f"column({column})" for column in range(8, columns + 1))


class Comparison:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch

    def epilog(self, name: str) -> Path:
        return self.options.shared / f"games/epilog/{name}.hrf"

    def bench(self, game: object, *flags: str) -> dict[str, Any]:
        return json.loads(
            output(
                self.options.anygame,
                "bench",
                game,
                "--json",
                "--data",
                self.scratch,
                "--seconds",
                self.options.seconds,
                *flags,
            )
        )

    def anygame(self, game: object, *flags: str) -> Measure:
        return lambda: self.bench(game, *flags)["playouts_per_second"]

    def rounds(self, *measures: Measure) -> list[list[float]]:
        """For each measure, its result in each round."""
        return [list(each) for each in zip(*([measure() for measure in measures] for _ in range(self.options.rounds)))]

    @staticmethod
    def ratio(ours: Sequence[float], theirs: Sequence[float]) -> str:
        value = statistics.median(a / b for a, b in zip(ours, theirs))
        return f"{value:.0f}" if value >= 100 else f"{value:.3g}"

    def yardstick(self) -> None:
        program = self.scratch / "handwritten"
        output("cc", "-O3", "-march=native", self.options.shared / "speed/handwritten.c", "-lm", "-o", program)
        rows = []
        for name in YARDSTICK_GAMES:
            game = self.epilog(name)

            def by_hand(name: str = name) -> float:
                return (
                    float(
                        dict(re.findall(r"^(\w+) +([\d.]+)M", output(program, self.options.seconds / 20), re.M))[name]
                    )
                    * 1e6
                )

            variants = [("--kernel", "portable"), ("--path", "leaves"), ("--threads", "2"), ("--path", "single")]
            if self.bench(game)["kernel"] == "avx512":
                variants.insert(0, ("--kernel", "avx2"))
            theirs, ours, *others, single = self.rounds(
                by_hand, self.anygame(game), *(self.anygame(game, *flags) for flags in variants)
            )
            medians = [rate(statistics.median(each)) for each in (ours, theirs)]
            rows.append(
                [
                    name,
                    *medians,
                    self.ratio(ours, theirs),
                    *(self.ratio(other, ours) for other in others),
                    self.ratio(single, theirs),
                ]
            )
        header = [
            "Game",
            "anygame",
            "Hand-written",
            "Ratio",
            *(f"`{' '.join(flags)}`" for flags in variants[:-1]),
            "One state, to hand-written",
        ]
        print_table("Against hand-written scalar code; the flags' columns are relative to anygame's", header, rows)

    def twins(self) -> None:
        rows = []
        for path, twin in TWINS.items():
            ours, tidy = self.rounds(
                self.anygame(self.options.shared / "games" / path), self.anygame(self.epilog(twin))
            )
            rows.append([Path(path).name, f"{twin}.hrf", self.ratio(ours, tidy)])
        print_table("The same game, written differently", ["Rulesheet", "Twin", "Ratio"], rows)

    def peers(self) -> None:
        has_open_spiel, seconds = importlib.util.find_spec("pyspiel") is not None, self.options.seconds
        rows = []
        for name, spiel in KIF_GAMES.items():
            game = self.options.shared / f"games/kif/{name}.kif"
            peers: list[Measure | None] = [
                (lambda: float(output(self.options.ggplib, game, seconds).split()[-1]))
                if self.options.ggplib
                else None,
                (lambda: open_spiel_rate(spiel, seconds)) if spiel and has_open_spiel else None,
            ]
            ours, *theirs = self.rounds(self.anygame(game), *filter(None, peers))
            cells = [name, rate(statistics.median(ours))]
            for peer in peers:
                rates = theirs.pop(0) if peer else None
                cells += [rate(statistics.median(rates)), self.ratio(ours, rates)] if rates else ["", ""]
            rows.append(cells)
        print_table(
            "Against other systems, on KIF games", ["Game", "anygame", "ggplib", "Ratio", "OpenSpiel", "Ratio"], rows
        )

    def hard(self) -> None:
        if importlib.util.find_spec("pyspiel") is None:
            return
        rows = []
        for path, spiel in HARD_GAMES.items():
            game = self.options.shared / "games" / path
            first, cached = (self.bench(game) for _ in range(2))
            ours, theirs = self.rounds(
                self.anygame(game), functools.partial(open_spiel_rate, spiel, self.options.seconds)
            )
            our_states, their_states = (
                [length * each for each in rates]
                for rates, length in [(ours, first["mean_length"]), (theirs, open_spiel_length(spiel))]
            )
            medians = [rate(statistics.median(each)) for each in (our_states, their_states)]
            loads = [f"{report['load_seconds']:.2f}" for report in (first, cached)]
            rows.append([game.name, *medians, self.ratio(our_states, their_states), self.ratio(ours, theirs), *loads])
        header = ["Game", "anygame", "OpenSpiel", "Ratio", "Ratio of playouts", "First load, s", "From the cache, s"]
        print_table("Games that are hard to compile, in states a second", header, rows)

    def interpreter(self) -> None:
        if not self.options.gamemaster:
            return
        rows = []
        for name in INTERPRETER_GAMES:
            stanford = [
                "node",
                ROOT / "bench/gamemaster.cjs",
                self.options.gamemaster,
                self.epilog(name),
                self.options.seconds,
            ]
            ours, theirs = self.rounds(
                self.anygame(self.epilog(name), "--engine", "interpreter"), lambda: float(output(*stanford))
            )
            rows.append(
                [name, rate(statistics.median(ours)), rate(statistics.median(theirs)), self.ratio(ours, theirs)]
            )
        print_table("Interpreter against interpreter", ["Game", "anygame", "Gamemaster", "Ratio"], rows)

    def loading(self) -> None:
        games: dict[str, object] = {name: name for name in ["skirmish", "skirmish50", "leafymcfairface", "wuzifei"]}
        for has_tables, columns in [(False, 7), (False, 70), (True, 7), (True, 70)]:
            name = f"connectfour, {columns}×6, {'tables' if has_tables else 'arithmetic'}"
            path = games[name] = self.scratch / f"wide{columns}{has_tables}.hrf"
            path.write_text(wide_connect_four(columns, has_tables))
        # A process of its own for each, since the peak is over all of a process's children.
        peak = (
            "import resource,subprocess,sys;subprocess.run(sys.argv[1:]);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        rows = []
        for name, game in games.items():
            report, kilobytes = output(
                sys.executable,
                "-c",
                peak,
                self.options.anygame,
                "bench",
                game,
                "--json",
                "--data",
                tempfile.mkdtemp(dir=self.scratch),
                "--seconds",
                "0.5",
            ).splitlines()
            result = json.loads(report)
            figures = [
                f"{result['load_seconds']:.2f}",
                f"{int(kilobytes) / 1024:.0f}",
                f"{512e6 / result['states_per_second']:.2f}",
            ]
            rows.append([name, str(result["circuit"]["facts"]), str(result["circuit"]["gates_per_step"]), *figures])
        print_table(
            "Loading and size", ["Game", "Facts", "Gates a step", "Load, s", "Peak MB", "µs a step of 512"], rows
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--anygame", type=Path, default=ROOT / "target/release/anygame")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="the test data")
    parser.add_argument("--gamemaster", type=Path, help="a folder with Gamemaster's epilog.js and general.js")
    parser.add_argument(
        "--ggplib", type=Path, help="a command that takes a KIF file and seconds, and prints ggplib's playouts a second"
    )
    parser.add_argument("--seconds", type=float, default=1.0, help="for each measurement")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    options = parser.parse_args()
    for path, remedy in [
        (options.anygame, "run `cargo build --release`"),
        (options.shared, "name the test data with --shared"),
    ]:
        if not path.exists():
            parser.error(f"{path} is missing: {remedy}")
    with tempfile.TemporaryDirectory() as scratch:
        comparison = Comparison(options, Path(scratch))
        for section in options.only:
            getattr(comparison, section)()


if __name__ == "__main__":
    main()
