from twin import Twin

PASS = 81
LIMIT = 200


def board(state):
    return str(state).partition("\n")[2]


class Game(Twin):
    """OpenSpiel lets a stone repeat a board, and then calls a draw. We forbid that to whoever has left it before."""

    game = "go"
    spiel_game = f"go(board_size=9,komi=7.5,max_game_length={LIMIT})"

    def __init__(self, state):
        super().__init__(state)
        self.left = set()
        self.repeated = False

    def name(self, action, line):
        return "pass" if action == PASS else f"play(p({action % 9 + 1},{action // 9 + 1}))"

    def forbidden(self, action):
        child = self.state.child(action)
        return action != PASS and child.is_terminal() and (self.state.current_player(), board(child)) in self.left

    def legal(self, line):
        return {self.name(action, line) for action in self.state.legal_actions() if not self.forbidden(action)}

    def play(self, move, line):
        mover = self.state.current_player()
        super().play(move, line)
        if move != "pass":
            after = board(self.state)
            self.repeated = (1 - mover, after) in self.left
            self.left.add((mover, after))

    def parts_ways(self, line):
        return "until a board comes back with the other player to move" if self.repeated else None
