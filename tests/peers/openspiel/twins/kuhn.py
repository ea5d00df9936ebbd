from twin import Twin

RANKS = ["jack", "queen", "king"]


class Game(Twin):
    """One move of ours deals both cards. OpenSpiel's pass is a check or a fold, and its bet is a bet or a call."""

    game = "kuhn"
    spiel_game = "kuhn_poker"

    def moves(self):
        if self.state.is_chance_node():
            deals = [(a, b) for a in self.state.legal_actions() for b in self.state.child(a).legal_actions()]
            return {f"deal({RANKS[a]},{RANKS[b]})": [a, b] for a, b in deals}
        names = ["fold", "call"] if 1 in self.state.history()[2:] else ["check", "bet"]
        return {names[action]: [action] for action in self.state.legal_actions()}

    def legal(self, line):
        return set(self.moves())

    def play(self, move, line):
        for action in self.moves()[move]:
            self.state.apply_action(action)

    def goals(self, line):
        return [50 + 25 * chips for chips in self.state.returns()] if self.state.is_terminal() else None
