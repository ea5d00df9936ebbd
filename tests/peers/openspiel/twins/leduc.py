from twin import Poker

RANKS = ["jack", "jack", "queen", "queen", "king", "king"]
FOLD = 0


class Game(Poker):
    """One move of ours deals both cards, and a rank stands for either card of it that OpenSpiel still has."""

    game = "leduc"
    spiel_game = "leduc_poker"
    points_a_chip = 3

    def moves(self):
        actions = self.state.legal_actions()
        if not self.state.history():
            deals = [(a, b) for a in actions for b in self.state.child(a).legal_actions()]
            return {f"deal({RANKS[a]},{RANKS[b]})": [a, b] for a, b in deals}
        if self.state.is_chance_node():
            return {f"flop({RANKS[card]})": [card] for card in actions}
        names = ["fold", "call", "raise"] if FOLD in actions else [None, "check", "bet"]
        return {names[action]: [action] for action in actions}
