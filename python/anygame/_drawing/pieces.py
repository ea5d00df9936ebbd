"""The pieces in a space. `docs/boards.md` lists their looks."""

import math
from typing import Any

from .shapes import INK, PALETTE, Box, Line, Rounded, Shape, Text, circle, ink_on

Piece = dict[str, Any]

# The last asks for a pawn as a letter, and not as an emoji.
FIGURES = {"king": "♚K", "queen": "♛Q", "rook": "♜R", "bishop": "♝B", "knight": "♞N", "pawn": "♟\ufe0eP"}
FIGURES |= {"crown": "♛K", "star": "★*", "tiger": "TT", "goat": "GG", "flame": "▲^"}
SUITS = {"spades": ("♠", "s"), "hearts": ("♥", "h"), "diamonds": ("♦", "d"), "clubs": ("♣", "c")}
SIZES = {"peg": 0.55, "dot": 0.3, "stone": 0.94}
# Past this many, alike pieces are one with their count.
MOST_SHOWN = {"hand": 8, "spike": 5}


def fitted(box: Box, text: str, fill: str, plain: str | None = None) -> Text:
    return Text(box.at(0, 0), min(0.62 * box.height, 1.35 * box.width / max(1, len(text))), text, fill, plain)


def piece_shapes(piece: Piece, room: Box, count: int) -> list[Shape]:
    look, colour, text = piece["look"], PALETTE[piece["colour"]], piece["text"] or ""
    side = min(room.width, room.height)
    box = Box(room.x, room.y, side, side).scaled(SIZES.get(look, 0.82))
    if count > 1 or look == "seed":
        return [circle(box, colour, INK), fitted(box, str(count), ink_on(colour))]
    if look == "block":
        return [Rounded(room.scaled(0.96), 0.05, colour)]
    if look == "cross":
        return [Line(box.at(-0.36, down), box.at(0.36, -down), colour, 0.11 * side) for down in (-0.36, 0.36)]
    if look == "ring":
        return [circle(box.scaled(0.8), None, colour, 0.11 * side)]
    if look in ("text", "unknown"):
        return [fitted(room, text or "?", colour)]
    if look == "die":
        return [Rounded(box, 0.15 * side, colour, INK), fitted(box, text or "?", ink_on(colour))]
    if look in ("card", "back"):
        width = min(0.9 * room.width, 0.65 * room.height)
        box = Box(room.x, room.y, width, width / 0.72)
        if look == "back":
            return [Rounded(box, 0.08, PALETTE["blue"], INK)]
        sign, letter = SUITS.get(piece["suit"], ("", ""))
        ink = PALETTE["red"] if piece["suit"] in ("hearts", "diamonds") else INK
        return [Rounded(box, 0.08, PALETTE["white"], INK), fitted(box.scaled(0.85), text + sign, ink, text + letter)]
    disc = circle(box, colour, INK)
    if look in FIGURES:
        return [disc, Text(box.at(0, 0), 0.62 * side, FIGURES[look][:-1], ink_on(colour), FIGURES[look][-1])]
    label = text.rpartition("/")[2].partition(".")[0] if look == "image" else text
    return [disc, fitted(box, label, ink_on(colour))] if label else [disc]


def contents(space: dict[str, Any], box: Box, rises: bool) -> list[Shape]:
    """The pieces side by side along the space, or on a spike in a stack from its base, which `rises` puts below."""
    most = MOST_SHOWN.get(space["shape"], 1)
    shown: list[tuple[Piece, int]] = []
    for piece in space["pieces"]:
        shown += [(piece, 1)] * piece["count"] if piece["count"] <= most else [(piece, piece["count"])]
    is_column = box.height > box.width
    length, breadth = (box.height, box.width) if is_column else (box.width, box.height)
    step = min(length / max(1, len(shown)), breadth if space["shape"] in MOST_SHOWN else math.inf)
    first = -(length - step) / 2 if space["shape"] == "spike" else -step * (len(shown) - 1) / 2
    shapes: list[Shape] = []
    for place, (piece, count) in enumerate(shown):
        offset = (first + place * step) * (-1 if rises else 1)
        room = Box(box.x, box.y + offset, breadth, step) if is_column else Box(box.x + offset, box.y, step, breadth)
        shapes += piece_shapes(piece, room, count)
    return shapes
