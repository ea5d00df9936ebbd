"""What ties one of our games to OpenSpiel's."""

import re


def words(term):
    """The symbols of a term in order: `move(cell(a,1),x)` gives move, cell, a, 1 and x."""
    return re.findall(r"[^(),\[\]]+", term)


def facts(line, name):
    """The arguments, as `words`, of the facts with this name in a line of a trace."""
    return [parts[1:] for parts in map(words, line["state"]) if parts[0] == name]


def by_sign(returns):
    """OpenSpiel's returns for a win, a draw and a loss as our goals."""
    return [100 if value > 0 else 0 if value < 0 else 50 for value in returns]


class Twin:
    """A new one follows each match. `line` is the present line of our trace, and `state` is OpenSpiel's."""

    game = ""
    spiel_game = ""

    def __init__(self, state):
        self.state = state

    def name(self, action, line):
        """Our term for one of OpenSpiel's legal actions. The defaults below need nothing else."""
        raise NotImplementedError

    def legal(self, line):
        """Our terms for the moves that OpenSpiel allows here."""
        return {self.name(action, line) for action in self.state.legal_actions()}

    def play(self, move, line):
        self.state.apply_action({self.name(action, line): action for action in self.state.legal_actions()}[move])

    def goals(self, line):
        """Those of the players in the order of our roles, or None while OpenSpiel's match goes on."""
        return by_sign(self.state.returns()) if self.state.is_terminal() else None

    def parts_ways(self, line):
        """The deliberate difference, named in the game's description, that ends the comparison here, if any."""
        return None


class Poker(Twin):
    """One of our moves, such as a deal, may be several of OpenSpiel's actions."""

    points_a_chip = 0

    def moves(self):
        """By our term, the actions of each move that OpenSpiel allows here."""
        raise NotImplementedError

    def legal(self, line):
        return set(self.moves())

    def play(self, move, line):
        for action in self.moves()[move]:
            self.state.apply_action(action)

    def goals(self, line):
        return [50 + self.points_a_chip * chips for chips in self.state.returns()] if self.state.is_terminal() else None
