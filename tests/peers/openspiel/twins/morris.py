from collections import Counter

from twin import Twin

ROWS = {7: "adg", 6: "bdf", 5: "cde", 4: "abcefg", 3: "cde", 2: "bdf", 1: "adg"}
POINTS = [f"{column}{row}" for row, columns in ROWS.items() for column in columns]


class Game(Twin):
    game = "morris"
    spiel_game = "nine_mens_morris"

    def __init__(self, state):
        super().__init__(state)
        self.seen = Counter()
        self.quiet = 0

    def taking(self):
        return "Capture time" in str(self.state)

    def position(self):
        return tuple(row for row in str(self.state).splitlines() if not row.startswith("Turn number"))

    def name(self, action, line):
        if action < 24:
            return f"{'take' if self.taking() else 'place'}({POINTS[action]})"
        source, target = divmod(action - 24, 24)
        return f"move({POINTS[source]},{POINTS[target]})"

    def play(self, move, line):
        super().play(move, line)
        self.seen[self.position()] += 1
        self.quiet = self.quiet + 1 if move.startswith("move") else 0

    def goals(self, line):
        """Our two draws, which OpenSpiel lacks, are worked out from its positions."""
        drawn = self.seen[self.position()] == 3 or (self.quiet == 100 and not self.taking())
        return super().goals(line) or ([50, 50] if drawn else None)

    def parts_ways(self, line):
        return "until OpenSpiel's limit of 200 turns" if super().goals(line) == [50, 50] else None
