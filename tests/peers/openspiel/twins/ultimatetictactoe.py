from twin import Twin


class Game(Twin):
    """Where the board is free, OpenSpiel takes one action to choose it and another to mark a cell."""

    game = "ultimatetictactoe"
    spiel_game = "ultimate_tic_tac_toe"

    def moves(self):
        """Our terms, each with OpenSpiel's actions."""
        actions = self.state.legal_actions()
        if self.state.action_to_string(actions[0]).startswith("Choose"):
            pairs = [(board, cell) for board in actions for cell in self.state.child(board).legal_actions()]
            return {f"mark({board + 1},{cell + 1})": [board, cell] for board, cell in pairs}
        board = int(self.state.action_to_string(actions[0]).removeprefix("Local board ")[0])
        return {f"mark({board + 1},{cell + 1})": [cell] for cell in actions}

    def legal(self, line):
        return set(self.moves())

    def play(self, move, line):
        for action in self.moves()[move]:
            self.state.apply_action(action)
