from twin import Twin


class Game(Twin):
    game = "quoridor"
    spiel_game = "quoridor"

    def name(self, action, line):
        """OpenSpiel counts the rows from the second player's side."""
        letter, row, *wall = self.state.action_to_string(action)
        column = ord(letter) - ord("a") + 1
        return f"build({wall[0]}({column},{9 - int(row)}))" if wall else f"go(s({column},{10 - int(row)}))"
