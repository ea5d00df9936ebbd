from twin import Twin, by_sign


class Game(Twin):
    """A round is four steps here: the prize, two bids and their showing. OpenSpiel takes both bids at once."""

    game = "goofspiel"
    spiel_game = "goofspiel(num_cards=13,points_order=random)"

    def __init__(self, state):
        super().__init__(state)
        self.round = []  # The prize and the bids so far, as OpenSpiel's actions.
        self.left = [[], [], []]  # What OpenSpiel last offered for each of those, less what was then played.

    def options(self):
        seat = len(self.round)
        if self.state.is_terminal():  # OpenSpiel plays the forced last round by itself.
            return self.left[seat]
        return self.state.legal_actions(seat - 1) if seat else self.state.legal_actions()

    def name(self, action, line):
        return f"{'bid' if self.round else 'turn_up'}({action + 1})"

    def legal(self, line):
        if len(self.round) == 3:
            return {f"show({self.round[1] + 1},{self.round[2] + 1})"}
        return {self.name(action, line) for action in self.options()}

    def play(self, move, line):
        if len(self.round) == 3:
            if not self.state.is_terminal():
                self.state.apply_actions(self.round[1:])
            self.round = []
            return
        action = {self.name(action, line): action for action in self.options()}[move]
        self.left[len(self.round)] = [other for other in self.options() if other != action]
        if self.state.is_chance_node():
            self.state.apply_action(action)
        self.round.append(action)

    def goals(self, line):
        is_over = self.state.is_terminal() and not self.round and not any(self.left)
        return by_sign(self.state.returns()) if is_over else None
