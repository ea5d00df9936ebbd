from twin import Twin


def square(action):
    return f"sq({action % 10 + 1},{10 - action // 10})"


class Game(Twin):
    """OpenSpiel picks an amazon and her new square in two steps, which are one here."""

    game = "amazons"
    spiel_game = "amazons"

    def actions(self):
        firsts = self.state.legal_actions()
        if len(self.state.history()) % 3 == 2:
            return {f"shoot({square(target)})": [target] for target in firsts}
        pairs = [(start, end) for start in firsts for end in self.state.child(start).legal_actions()]
        return {f"move({square(start)},{square(end)})": [start, end] for start, end in pairs}

    def legal(self, line):
        return set(self.actions())

    def play(self, move, line):
        for action in self.actions()[move]:
            self.state.apply_action(action)
