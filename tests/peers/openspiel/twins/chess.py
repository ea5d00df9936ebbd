import pyspiel
from twin import Twin

PROMOTIONS = {"q": "queen", "r": "rook", "b": "bishop", "n": "knight"}


class Game(Twin):
    game = "chess"
    spiel_game = "chess"

    def name(self, action, line):
        san = self.state.action_to_string(action)
        if san.startswith("O-O"):
            return "castle(queenside)" if san.startswith("O-O-O") else "castle(kingside)"
        lan = pyspiel.chess.action_to_move(action, self.state.board()).to_lan()
        start, end, promotion = lan[:2], lan[2:4], lan[4:]
        if promotion:
            return f"promote({start},{end},{PROMOTIONS[promotion]})"
        is_en_passant = san[0].islower() and "x" in san and end == str(self.state).split()[3]
        return f"{'en_passant' if is_en_passant else 'move'}({start},{end})"

    def goals(self, line):
        """OpenSpiel's first player is Black."""
        goals = super().goals(line)
        return goals and goals[::-1]
