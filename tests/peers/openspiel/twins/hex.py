from twin import Twin


class Game(Twin):
    game = "hex"
    spiel_game = "hex(swap=true)"

    def name(self, action, line):
        return "swap" if action == 121 else f"place({action % 11 + 1},{action // 11 + 1})"
