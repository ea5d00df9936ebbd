from twin import Twin


class Game(Twin):
    game = "tictactoe"
    spiel_game = "tic_tac_toe"

    def name(self, action, line):
        return f"mark({action // 3 + 1},{action % 3 + 1})"
