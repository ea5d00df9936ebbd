from twin import Twin

SIZE = 6
LENGTHS = [4, 3, 2]


class Game(Twin):
    """OpenSpiel's players place their ships in turn, and ours a whole fleet at a time.

    So each fleet is first placed in a spare match of OpenSpiel's, in which the other player copies it.
    """

    game = "battleship"
    spiel_game = (
        f"battleship(board_width={SIZE},board_height={SIZE},num_shots={SIZE * SIZE},allow_repeated_shots=false,"
        f"ship_sizes=[{';'.join(map(str, LENGTHS))}],ship_values=[{';'.join('1' for _ in LENGTHS)}])"
    )

    def __init__(self, state):
        super().__init__(state)
        self.spare = state.clone()
        self.placed = []

    def is_placing(self):
        return len(self.placed) < 2 * len(LENGTHS)

    def name(self, action, line):
        kind, square = divmod(action, SIZE * SIZE)
        column, row = square % SIZE + 1, square // SIZE + 1
        if kind == 0:
            return f"fire({column},{row})"
        reach = LENGTHS[len(self.placed) % len(LENGTHS)] - 1
        return f"place({column},{row},{column + reach * (kind == 1)},{row + reach * (kind == 2)})"

    def legal(self, line):
        state = self.spare if self.is_placing() else self.state
        return {self.name(action, line) for action in state.legal_actions()}

    def play(self, move, line):
        if not self.is_placing():
            super().play(move, line)
            return
        action = {self.name(action, line): action for action in self.spare.legal_actions()}[move]
        self.spare = self.spare.child(action).child(action)
        self.placed.append(action)
        if len(self.placed) == len(LENGTHS):
            self.spare = self.state.clone()
        if not self.is_placing():
            for ours, theirs in zip(self.placed[: len(LENGTHS)], self.placed[len(LENGTHS) :], strict=True):
                self.state.apply_action(ours)
                self.state.apply_action(theirs)
