#!/usr/bin/env python3
"""Measures `best` against programs that were written for one game, and against the truth in Connect Four.

It needs Debian's fairy-stockfish, gnugo or stockfish. `best` uses the model that it finds in the data folder.
"""

import argparse
import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

FILES = " abcdefgh"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", choices=["connectfour", "breakthrough", "go", "chess"])
parser.add_argument("--anygame", default="target/release/anygame")
parser.add_argument("--seconds", type=float, default=0.1, help="for a move; GNU Go takes what its level 10 needs")
parser.add_argument("--matches", type=int, default=100)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--skill", type=int, default=0, help="Stockfish's skill level, from 0 to 20")
parser.add_argument("--positions", type=Path, default=Path("../shared/strength/connectfour.jsonl"))
args = parser.parse_args()


def anygame(*words: object) -> dict[str, Any]:
    command = [args.anygame, *map(str, words), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


class Engine:
    """A program that is asked one line at a time. Moves are terms of the shipped game, and the two roles alternate."""

    game: str
    first_role: str

    def __init__(self, *command: str) -> None:
        path = {"PATH": os.environ["PATH"] + ":/usr/games"}
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=path)

    def ask(self, lines: str, answer: str) -> str:
        """Gives what follows `answer` on the first line that begins with it."""
        assert self.process.stdin and self.process.stdout
        print(lines, file=self.process.stdin, flush=True)
        return next(line for line in self.process.stdout if line.startswith(answer))[len(answer) :].strip()

    def best_by_uci(self, moves: list[str]) -> str:
        return self.ask(
            f"position startpos moves {' '.join(moves)}\ngo movetime {1000 * args.seconds:.0f}", "bestmove"
        ).split()[0]

    def choose(self, moves: list[str]) -> str:
        raise NotImplementedError


class FairyStockfish(Engine):
    game, first_role = "breakthrough", "white"

    def __init__(self) -> None:
        super().__init__("fairy-stockfish")
        self.ask("uci\nsetoption name UCI_Variant value breakthrough\nisready", "readyok")

    def choose(self, moves: list[str]) -> str:
        digits = (re.findall(r"\d", move) for move in moves)
        best = self.best_by_uci([f"{FILES[int(x)]}{y}{FILES[int(u)]}{v}" for x, y, u, v in digits])
        return f"move({FILES.index(best[0])},{best[1]},{FILES.index(best[2])},{best[3]})"


class Stockfish(Engine):
    game, first_role = "chess", "white"

    def __init__(self) -> None:
        super().__init__("stockfish")
        self.ask(f"uci\nsetoption name Skill Level value {args.skill}\nisready", "readyok")

    @staticmethod
    def uci(move: str, ply: int) -> str:
        name, *parts = re.findall(r"\w+", move)
        if name == "castle":
            rank = "18"[ply % 2]
            return f"e{rank}{'g' if parts[0] == 'kingside' else 'c'}{rank}"
        return parts[0] + parts[1] + "".join("n" if kind == "knight" else kind[0] for kind in parts[2:])

    def choose(self, moves: list[str]) -> str:
        best = self.best_by_uci([self.uci(move, ply) for ply, move in enumerate(moves)])
        (legal,) = anygame("show", self.game, "--moves", " ".join(moves))["legal"].values()
        return next(move for move in legal if self.uci(move, len(moves)) == best)


class GnuGo(Engine):
    game, first_role = "go:7x7", "black"

    def __init__(self) -> None:
        # The game counts the stones as they stand, so dead ones must be taken off.
        rules = ["--chinese-rules", "--situational-superko", "--capture-all-dead", "--never-resign"]
        super().__init__("gnugo", "--mode", "gtp", "--level", "10", "--boardsize", "7", "--komi", "9", *rules)

    def choose(self, moves: list[str]) -> str:
        self.ask("clear_board", "=")
        for ply, move in enumerate(moves):
            point = re.findall(r"\d", move)
            self.ask(f"play {'bw'[ply % 2]} {FILES[int(point[0])] + point[1] if point else 'pass'}", "=")
        best = self.ask(f"genmove {'bw'[len(moves) % 2]}", "=").lower()
        return best if best == "pass" else f"play(p({FILES.index(best[0])},{best[1]}))"


def serve(engine: Engine) -> str:
    """Gives the address at which the engine plays, in one match at a time."""
    moves: list[str] = []
    parity = 0

    def answer(message: str) -> str:
        nonlocal parity
        kind, match, rest = re.split(r"[(,]", message.strip()[:-1] + ",", maxsplit=2)
        if kind == "start":
            moves.clear()
            parity = int(not rest.startswith(engine.first_role))
            return f"reply({match},ready)"
        moves.extend([] if rest == "nil," else [rest[:-1]])
        return f"reply({match},{engine.choose(moves)})" if kind == "play" and len(moves) % 2 == parity else ""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            reply = answer(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.end_headers()
            self.wfile.write(reply.encode())

        def log_message(self, *_: Any) -> None:
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def matches(engine: Engine) -> None:
    options = ["--matches", args.matches, "--rotate", "--openings", 2, "--seed", args.seed, "--engine", "circuit"]
    report = anygame(
        "match", engine.game, f"best:threads=1,time={args.seconds}", serve(engine), *options, "--play-clock", 60
    )
    ours, theirs = report["players"]
    low, high = (round(100 * bound) for bound in ours["share_interval"])
    print(
        f"{engine.game}, model {ours['model']}: {100 * ours['share']:.1f}% ({low}-{high}) of {args.matches} matches, "
        f"{ours['wins']} won and {ours['draws']} drawn, errors {ours['errors']} and {theirs['errors']}"
    )


def connect_four() -> None:
    """An error is a move that is worth less than the best one under perfect play."""
    positions = [json.loads(line) for line in args.positions.read_text().splitlines()]
    errors = 0
    for position in positions:
        moves = " ".join(f"drop({column})" for column in position["moves"])
        # The clock leaves room for the margin that a player keeps.
        options = [
            "--player",
            f"best:threads=1,time={args.seconds}",
            "--seconds",
            args.seconds * 1.2,
            "--seed",
            args.seed,
        ]
        column = anygame("analyse", "connectfour", "--moves", moves, *options)["choice"][len("drop(")]
        errors += position["values"][column] < max(position["values"].values())
    print(f"connectfour: {errors} errors in {len(positions)} positions, {100 * errors / len(positions):.1f}%")


if args.game == "connectfour":
    connect_four()
else:
    matches({"breakthrough": FairyStockfish, "go": GnuGo, "chess": Stockfish}[args.game]())
