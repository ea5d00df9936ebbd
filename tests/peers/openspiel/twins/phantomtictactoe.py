from twin import Twin


class Game(Twin):
    game = "phantomtictactoe"
    spiel_game = "phantom_ttt(obstype=reveal-numturns)"

    def name(self, action, line):
        return f"mark({action // 3 + 1},{action % 3 + 1})"
