from twin import Poker

RANKS = ["jack", "queen", "king"]


class Game(Poker):
    """One move of ours deals both cards. OpenSpiel's pass is a check or a fold, and its bet is a bet or a call."""

    game = "kuhn"
    spiel_game = "kuhn_poker"
    points_a_chip = 25

    def moves(self):
        if self.state.is_chance_node():
            deals = [(a, b) for a in self.state.legal_actions() for b in self.state.child(a).legal_actions()]
            return {f"deal({RANKS[a]},{RANKS[b]})": [a, b] for a, b in deals}
        names = ["fold", "call"] if 1 in self.state.history()[2:] else ["check", "bet"]
        return {names[action]: [action] for action in self.state.legal_actions()}
