from twin import Twin

QUIET_LIMIT = 100


def square(text):
    return f"sq({'abcdefgh'.index(text[0]) + 1},{text[1]})"


class Game(Twin):
    game = "linesofaction"
    spiel_game = "lines_of_action"

    def __init__(self, state):
        super().__init__(state)
        self.earlier_boards = set()
        self.quiet = 0

    def board(self):
        return str(self.state).partition("Current player")[0]

    def name(self, action, line):
        text = self.state.action_to_string(action)
        return f"move({square(text[:2])},{square(text[3:])})"

    def play(self, move, line):
        before = self.board()
        self.earlier_boards.add(before)
        super().play(move, line)
        self.quiet = self.quiet + 1 if before.count(".") == self.board().count(".") else 0

    def parts_ways(self, line):
        if self.board() in self.earlier_boards:
            return "agree until OpenSpiel's draw at the first repetition"
        if self.quiet == QUIET_LIMIT and not self.state.is_terminal():
            assert line["terminal"] and set(line["goals"].values()) == {50}
            return "agree until our draw after 100 steps without a capture"
        if self.state.is_terminal() and not line["terminal"] and ["pass"] in line["legal"].values():
            return "agree until a pass, which loses in OpenSpiel"
        return None
