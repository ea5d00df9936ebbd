from twin import Twin


class Game(Twin):
    game = "reversi"
    spiel_game = "othello"

    def name(self, action, line):
        return "pass" if action == 64 else f"place({action % 8 + 1},{action // 8 + 1})"
