"""The few shapes that a board is made of. Lengths are in cells, with y downwards."""

from dataclasses import dataclass

Point = tuple[float, float]

INK = "#22201c"
PAPER = "#fbfaf6"
PALETTE = {
    "white": "#f7f5ef",
    "black": "#2b2a28",
    "grey": "#96948e",
    "red": "#c93a32",
    "orange": "#e2862c",
    "yellow": "#ecc53c",
    "green": "#3f8a55",
    "teal": "#2c9490",
    "blue": "#3468b4",
    "purple": "#8156ad",
    "pink": "#dd82ac",
    "brown": "#80563a",
    "wood": "#dcb877",
}


def blend(first: str, second: str) -> str:
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes((a + b) // 2 for a, b in pairs).hex()


def ink_on(fill: str) -> str:
    """A colour that can be read on this one."""
    return INK if sum(bytes.fromhex(fill[1:])) > 3 * 135 else PALETTE["white"]


@dataclass
class Box:
    """By its centre."""

    x: float
    y: float
    width: float
    height: float

    def scaled(self, share: float) -> "Box":
        return Box(self.x, self.y, self.width * share, self.height * share)

    def at(self, across: float, down: float) -> Point:
        """A point by its distance from the centre, in shares of the size."""
        return self.x + across * self.width, self.y + down * self.height


@dataclass
class Rounded:
    """A rectangle, or with a large radius a circle."""

    box: Box
    radius: float
    fill: str | None
    stroke: str | None = None
    line: float = 0.03


@dataclass
class Polygon:
    points: list[Point]
    fill: str
    stroke: str | None = None


@dataclass
class Line:
    start: Point
    end: Point
    stroke: str
    line: float


@dataclass
class Text:
    at: Point
    size: float
    text: str
    fill: str = INK
    # What stands in for it where fonts have only Latin letters.
    plain: str | None = None


Shape = Rounded | Polygon | Line | Text


@dataclass
class Scene:
    bounds: Box
    # A later one lies on top.
    shapes: list[Shape]


def circle(box: Box, fill: str | None, stroke: str | None = None, line: float = 0.03) -> Rounded:
    return Rounded(box, min(box.width, box.height) / 2, fill, stroke, line)
