from twin import Twin


class Game(Twin):
    game = "pig"
    spiel_game = "pig"

    def name(self, action, line):
        return f"die({action + 1})" if self.state.is_chance_node() else ["roll", "hold"][action]

    def legal(self, line):
        """OpenSpiel also lets a player hold before the first roll of a turn, as the description says."""
        moves = super().legal(line)
        return moves - {"hold"} if "Turn total: 0\n" in str(self.state) else moves
