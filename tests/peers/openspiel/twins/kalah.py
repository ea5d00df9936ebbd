from twin import Twin


class Game(Twin):
    game = "kalah"
    spiel_game = "mancala"

    def name(self, action, line):
        return f"sow({action % 7})"
