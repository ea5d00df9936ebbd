from twin import Twin, words


class Game(Twin):
    game = "dotsandboxes"
    spiel_game = "dots_and_boxes(num_rows=5,num_cols=5)"

    def name(self, action, line):
        _, way, row, column = words(self.state.action_to_string(action))
        return f"draw({way}({int(column) + 1},{int(row) + 1}))"
