#!/usr/bin/env python3
"""Plays one of our players against OpenSpiel's ISMCTS, with OpenSpiel as the referee. It needs `open_spiel`.

The bot in C++ can sample states only in Leduc poker. In the other games the one in Python plays, with samplers from
here. Its number of simulations follows the time that it has taken so far.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import time
import urllib.request
from pathlib import Path
from typing import Any

import pyspiel
from open_spiel.python.algorithms import ismcts, mcts

State = Any

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", choices=["leduc", "liarsdice", "phantom"])
parser.add_argument("--player", default="best")
parser.add_argument("--matches", type=int, default=1000)
parser.add_argument("--seconds", type=float, default=0.02, help="for each move")
parser.add_argument("--odds", type=float, default=1, help="how many times that OpenSpiel gets")
parser.add_argument("--anygame", default="target/release/anygame")
parser.add_argument("--leduc", type=Path, default=Path("../shared/games/hidden/leduc_poker.kif"))
args = parser.parse_args()


def epilog_start(name: str, role: str) -> str:
    """Our test games have one rule on a line, or several facts."""
    lines = re.sub("%.*", "", Path(f"tests/games/{name}.hrf").read_text()).splitlines()
    statements = [each for line in lines for each in ([line] if ":" in line else line.split())]
    return f"start(m,{role},ruleset({','.join(statements)}),10,5)"


class Leduc:
    """Tells a match of OpenSpiel's to our player, as the other two classes do."""

    game = pyspiel.load_game("leduc_poker")
    roles = ("first", "second")
    cards = tuple(f"{rank}_{suit}" for rank in ("jack", "queen", "king") for suit in ("hearts", "spades"))

    def start(self, seat: int) -> str:
        return f"(START m {self.roles[seat]} ({re.sub(';.*', '', args.leduc.read_text())}) 10 5)"

    def text(self, action: int) -> str:
        return ("fold", "call", "raise")[action]

    def play(self, state: State, seat: int) -> str:
        history = state.full_history()
        if not history:
            return "(PLAY m 0 NIL NIL)"
        mover, action = history[-1].player, history[-1].action
        if mover < 0:
            place = (*self.roles, "board")[min(len(history) - 1, 2)]
            percept = "" if place == self.roles[1 - seat] else f"(holds {place} {self.cards[action]})"
        else:
            percept = "" if mover == seat else f"(did {self.roles[mover]} {self.text(action)})"
        return f"(PLAY m {len(history)} {self.text(action) if mover == seat else 'noop'} ({percept}))"

    def bot(self, simulations: int) -> Any:
        policy = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
        evaluator = pyspiel.RandomRolloutEvaluator(1, random.getrandbits(30))
        return pyspiel.ISMCTSBot(random.getrandbits(30), evaluator, 4.0, simulations, -1, policy, False, False)


class InEpilog:
    game: Any
    name: str
    roles: tuple[str, str]

    def text(self, action: int) -> str:
        raise NotImplementedError

    def news(self, state: State, seat: int) -> tuple[str, list[str]]:
        """The last move if the seat knows it, and its percepts."""
        raise NotImplementedError

    def sample(self, state: State, seat: int) -> State:
        """A state that the seat cannot tell from this one."""
        raise NotImplementedError

    def start(self, seat: int) -> str:
        return epilog_start(self.name, self.roles[seat])

    def play(self, state: State, seat: int) -> str:
        known, percepts = self.news(state, seat)
        mover = state.current_player()
        legal = ",".join(map(self.text, state.legal_actions() if mover == seat else []))
        control = self.roles[mover] if mover >= 0 else "random"
        return f"play(m,{len(state.history())},{known},[{','.join(percepts)}],{control},[{legal}])"

    def bot(self, simulations: int) -> Any:
        policy = ismcts.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
        bot = ismcts.ISMCTSBot(self.game, mcts.RandomRolloutEvaluator(), 1.0, simulations, final_policy_type=policy)
        bot.set_resampler(self.sample)
        return bot


class LiarsDice(InEpilog):
    game, name, roles = pyspiel.load_game("liars_dice"), "liarsdice", ("first", "second")

    def text(self, action: int) -> str:
        return "liar" if action == 12 else f"bid({action // 6 + 1},{action % 6 + 1})"

    def news(self, state: State, seat: int) -> tuple[str, list[str]]:
        history = state.history()
        die = [f"die({self.roles[seat]},{face + 1})" for face in history[seat : seat + 1]]
        bids = [self.text(action) for action in history[2:][-1:]]
        return (bids[0] if bids else "nil"), die + [bid.replace("bid", "claim") for bid in bids]

    def sample(self, state: State, seat: int) -> State:
        sampled = self.game.new_initial_state()
        for step, action in enumerate(state.history()):
            sampled.apply_action(random.randrange(6) if step == 1 - seat else action)
        return sampled


class Phantom(InEpilog):
    game, name, roles = pyspiel.load_game("phantom_ttt(obstype=reveal-numturns)"), "phantom", ("x", "o")

    def text(self, action: int) -> str:
        return f"mark({action // 3 + 1},{action % 3 + 1})"

    def news(self, state: State, seat: int) -> tuple[str, list[str]]:
        history = state.full_history()
        owners = {step.action: self.roles[step.player] for step in reversed(history)}
        tried = [step.action for step in history if step.player == seat]
        known = self.text(tried[-1]) if history and history[-1].player == seat else "nil"
        return known, [f"cell({cell // 3 + 1},{cell % 3 + 1},{owners[cell]})" for cell in tried]

    def sample(self, state: State, seat: int) -> State:
        cells = state.history()
        steps = [(step.player == seat, step.action not in cells[:at]) for at, step in enumerate(state.full_history())]
        while True:
            try:
                return self.retell(cells, steps)
            except IndexError:
                continue

    def retell(self, cells: list[int], steps: list[tuple[bool, bool]]) -> State:
        """`steps` say whether each try was our own, and whether it left a mark. A dead end raises IndexError."""
        found: dict[int, int] = {}
        for at in (at for at, step in enumerate(steps) if step == (True, False)):
            found[random.choice([i for i in range(at) if steps[i] == (False, True) and i not in found])] = cells[at]
        free = list(set(range(9)) - {cell for cell, (is_own, _) in zip(cells, steps) if is_own})
        random.shuffle(free)
        sampled, untried = self.game.new_initial_state(), []
        for at, (is_own, is_mark) in enumerate(steps):
            if is_own:
                untried += [cells[at]] * is_mark
                sampled.apply_action(cells[at])
            elif is_mark:
                sampled.apply_action(found[at] if at in found else free.pop())
            else:
                sampled.apply_action(untried.pop(random.randrange(len(untried))))
            if sampled.is_terminal():
                raise IndexError
        return sampled


def duel(table: Leduc | InEpilog, url: str) -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def say(message: str) -> str:
        return re.sub(r"^reply\(m,(.*)\)$", r"\1", opener.open(url, message.encode()).read().decode())

    results, simulations, seconds, searches = [], 100, 0.0, []
    for seat in (number % 2 for number in range(args.matches)):
        assert say(table.start(seat)) == "ready"
        state = table.game.new_initial_state()
        while not state.is_terminal():
            reply, legal = say(table.play(state, seat)), state.legal_actions()
            if state.current_player() == seat:
                state.apply_action({table.text(action): action for action in legal}[reply])
            elif state.is_chance_node() or len(legal) == 1:
                state.apply_action(random.choice(legal))
            else:
                began = time.perf_counter()
                state.apply_action(table.bot(simulations).step(state))
                seconds += time.perf_counter() - began
                searches.append(simulations)
                simulations = max(20, round(sum(searches) / seconds * args.seconds * args.odds))
        results.append(state.returns()[seat])
        say("abort(m)")
    margin = 1.96 * statistics.stdev(results) / len(results) ** 0.5
    print(
        f"{args.game}: {args.player} at {args.seconds} s wins {statistics.mean(results):+.3f} ± {margin:.3f} a match "
        f"in {len(results)}; OpenSpiel took {seconds / len(searches):.3f} s a move for {simulations} simulations"
    )


command = [args.anygame, "player", f"{args.player}:threads=1,time={args.seconds}", "--port", "0", "--json"]
with subprocess.Popen(command, stdout=subprocess.PIPE) as player:
    try:
        assert player.stdout
        tables: dict[str, Leduc | InEpilog] = {"leduc": Leduc(), "liarsdice": LiarsDice(), "phantom": Phantom()}
        duel(tables[args.game], json.loads(player.stdout.readline())["url"])
    finally:
        player.kill()
