"""One of OpenSpiel's actions plays two dice, so it is up to two of our moves. Doubles take two actions."""

import re

from twin import Twin

BAR, PASS = 100, -1


class Game(Twin):
    game = "backgammon"
    spiel_game = "backgammon(scoring_type=full_scoring,max_player_turns=10000)"

    def __init__(self, state):
        super().__init__(state)
        self.begun = ()

    def steps(self, action):
        """Our moves for an action."""
        state = self.state
        if state.is_chance_node():
            text = state.action_to_string(action)
            high, low = sorted(re.search(r"roll: (\d\d)", text)[1], reverse=True)
            if state.history():
                return (f"roll({high},{low})",)
            return (f"opening({high},{low})" if "X starts" in text else f"opening({low},{high})",)
        player, steps = state.current_player(), []
        for move in state.spiel_move_to_checker_moves(player, action):
            if move.pos == PASS:
                # Nobody passes after bearing off the last checker.
                return tuple(steps if state.child(action).is_terminal() else [*steps, "pass"])
            start = 25 if move.pos == BAR else [24 - move.pos, move.pos + 1][player]
            steps.append(f"move({start},{max(start - move.num, 0)})")
        return tuple(steps)

    def legal(self, line):
        if not self.begun:
            self.actions = {self.steps(action): action for action in self.state.legal_actions()}
        done = len(self.begun)
        return {steps[done] for steps in self.actions if steps[:done] == self.begun}

    def play(self, move, line):
        self.begun += (move,)
        if self.begun in self.actions:
            self.state.apply_action(self.actions[self.begun])
            self.begun = ()

    def goals(self, line):
        return [round(50 + 50 * points / 3) for points in self.state.returns()] if self.state.is_terminal() else None
