"""Turns the picture that a board file makes into shapes."""

import math
import textwrap
from typing import Any

from .pieces import contents
from .shapes import INK, PALETTE, PAPER, Box, Line, Polygon, Rounded, Scene, Shape, Text, blend, circle, ink_on

MARGIN = 0.35
CAPTION_SIZE = 0.3
CAPTION_PITCH = 0.45
MIN_CAPTION_WIDTH = 6.0
MOST_CAPTIONS = 24
LINE_WIDTHS = {"link": 0.04, "block": 0.09, "edge": 0.16}
FILLS = {"square": "#eee5cf", "light": "#eee5cf", "dark": "#b99a68", "hexagon": "#eee5cf", "hole": PAPER}
FILLS |= {"pit": "#b98f55", "spike": "#a8794a", "hand": "#e9dfc6"}


def box_of(space: dict[str, Any]) -> Box:
    return Box(space["x"], space["y"], space["width"], space["height"])


def ground(space: dict[str, Any], rises: bool) -> list[Shape]:
    """A space without its pieces."""
    box, shape = box_of(space), space["shape"]
    fill = FILLS.get(shape)
    if space["tint"]:
        fill = blend(PALETTE[space["tint"]], fill or PAPER)
    if shape == "point":
        return [circle(box.scaled(0.5 if fill else 0.1), fill or INK)]
    if fill is None:
        return []
    if shape == "hexagon":
        angles = [math.pi / 3 * corner for corner in range(6)]
        return [Polygon([box.at(math.sin(angle) / 3**0.5, math.cos(angle) / 3**0.5) for angle in angles], fill, INK)]
    if shape == "spike":
        base = 0.5 if rises else -0.5
        return [Polygon([box.at(-0.47, base), box.at(0.47, base), box.at(0, -0.9 * base)], fill)]
    if shape in ("hole", "pit"):
        return [circle(box.scaled(0.86), fill)]
    return [Rounded(box, 0.12 if shape == "hand" else 0, fill, INK if shape == "square" else None, 0.02)]


def extent(picture: dict[str, Any]) -> Box:
    boxes = [box_of(space) for space in picture["spaces"]]
    boxes += [Box(sign["x"], sign["y"], 0.17 * len(sign["text"]), 0.2) for sign in picture["signs"]]
    corners = [box.at(side, side) for box in boxes for side in (-0.5, 0.5)] or [(0, 0)]
    (left, right), (top, bottom) = [(min(axis), max(axis)) for axis in zip(*corners, strict=True)]
    return Box((left + right) / 2, (top + bottom) / 2, right - left + 2 * MARGIN, bottom - top + 2 * MARGIN)


def captions(picture: dict[str, Any], width: float) -> list[str]:
    counters = [
        f"{each['role'] + ': ' if each['role'] else ''}{each['label']} {each['value']}" for each in picture["counters"]
    ]
    paragraphs = [*picture["messages"], ", ".join(counters), " ".join(picture["facts"])]
    lines = [line for text in paragraphs for line in textwrap.wrap(text, int(width / (0.6 * CAPTION_SIZE)))]
    return lines if len(lines) <= MOST_CAPTIONS else [*lines[:MOST_CAPTIONS], "..."]


def scene_of(picture: dict[str, Any]) -> Scene:
    table = extent(picture)
    surface = PALETTE[picture["surface"] or "wood"]
    shapes: list[Shape] = [Rounded(table, 0.15, surface)] if picture["spaces"] else []

    def lines(*kinds: str) -> list[Shape]:
        return [
            Line(tuple(line["from"]), tuple(line["to"]), PALETTE.get(line["colour"], INK), LINE_WIDTHS[line["kind"]])
            for line in picture["lines"]
            if line["kind"] in kinds
        ]

    def rises(space: dict[str, Any]) -> bool:
        return bool(space["shape"] == "spike" and space["y"] > table.y)

    shapes += lines("link", "edge")
    shapes += [shape for space in picture["spaces"] for shape in ground(space, rises(space))]
    shapes += lines("block")
    shapes += [shape for space in picture["spaces"] for shape in contents(space, box_of(space), rises(space))]
    shapes += [Text((sign["x"], sign["y"]), 0.28, sign["text"], ink_on(surface)) for sign in picture["signs"]]

    texts = captions(picture, max(table.width, MIN_CAPTION_WIDTH))
    bottom = table.y + table.height / 2
    shapes += [
        Text((table.x, bottom + CAPTION_PITCH * (row + 0.7)), CAPTION_SIZE, text) for row, text in enumerate(texts)
    ]
    below = CAPTION_PITCH * (len(texts) + 0.4) if texts else 0
    width = max(table.width, MIN_CAPTION_WIDTH) if texts else table.width
    return Scene(Box(table.x, table.y + below / 2, width, table.height + below), shapes)
