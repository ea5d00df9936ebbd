from twin import Twin


class Game(Twin):
    game = "breakthrough"
    spiel_game = "breakthrough"

    def name(self, action, line):
        """OpenSpiel's first player starts at the top."""
        text = self.state.action_to_string(action)
        squares = [f"{'abcdefgh'.index(column) + 1},{9 - int(row)}" for column, row in (text[:2], text[2:4])]
        return f"move({','.join(squares)})"
