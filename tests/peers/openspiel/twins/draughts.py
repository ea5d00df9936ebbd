from collections import Counter

from twin import Twin


def number(square):
    return 4 * int(square[1]) - "abcdefgh".index(square[0]) // 2


class Game(Twin):
    game = "draughts"
    spiel_game = "checkers"

    def __init__(self, state):
        super().__init__(state)
        self.positions = Counter()

    def name(self, action, line):
        text = self.state.action_to_string(action)
        kind = "jump" if abs(int(text[1]) - int(text[3])) == 2 else "move"
        return f"{kind}({number(text[:2])},{number(text[2:])})"

    def play(self, move, line):
        mover = self.state.current_player()
        super().play(move, line)
        if self.state.current_player() != mover:
            self.positions[str(self.state), mover] += 1

    def parts_ways(self, line):
        if self.state.is_terminal() and not any(self.state.returns()):
            return "agree until OpenSpiel's draw after 40 steps without a capture"
        if 3 in self.positions.values():
            assert line["terminal"] and set(line["goals"].values()) == {50}
            return "agree until our draw by repetition"
        return None
