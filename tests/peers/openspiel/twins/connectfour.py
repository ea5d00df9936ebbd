from twin import Twin


class Game(Twin):
    game = "connectfour"
    spiel_game = "connect_four"

    def name(self, action, line):
        return f"drop({action + 1})"
