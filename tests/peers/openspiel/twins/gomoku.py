from twin import Twin


class Game(Twin):
    game = "gomoku"
    spiel_game = "gomoku"

    def name(self, action, line):
        return f"place({action % 15 + 1},{action // 15 + 1})"
