"""Shapes as SVG."""

from xml.sax.saxutils import escape

from .shapes import PAPER, Line, Polygon, Rounded, Scene, Shape

PIXELS_A_CELL = 44
MOST_PIXELS = 520
# Browsers round very small fonts, so a cell is many units.
UNITS = 100


def number(length: float) -> str:
    return f"{UNITS * length:.1f}"


def printable(text: str) -> str:
    """XML has no way to write most control characters."""
    return escape("".join(character if character.isprintable() or character == "\n" else " " for character in text))


def element(shape: Shape) -> str:
    if isinstance(shape, Rounded):
        left, top = shape.box.at(-0.5, -0.5)
        place = f'x="{number(left)}" y="{number(top)}" rx="{number(shape.radius)}"'
        size = f'width="{number(shape.box.width)}" height="{number(shape.box.height)}"'
        paint = f'fill="{shape.fill or "none"}" stroke="{shape.stroke or "none"}" stroke-width="{number(shape.line)}"'
        return f"<rect {place} {size} {paint}/>"
    if isinstance(shape, Polygon):
        points = " ".join(f"{number(x)},{number(y)}" for x, y in shape.points)
        return f'<polygon points="{points}" fill="{shape.fill}" stroke="{shape.stroke or "none"}" stroke-width="2"/>'
    if isinstance(shape, Line):
        ends = "M{},{}L{},{}".format(*map(number, (*shape.start, *shape.end)))
        return f'<path d="{ends}" stroke="{shape.stroke}" stroke-width="{number(shape.line)}" stroke-linecap="round"/>'
    place = f'x="{number(shape.at[0])}" y="{number(shape.at[1])}" dy="0.35em"'
    return f'<text {place} font-size="{number(shape.size)}" fill="{shape.fill}">{printable(shape.text)}</text>'


def to_svg(scene: Scene, description: str) -> str:
    bounds = scene.bounds
    scale = min(PIXELS_A_CELL, MOST_PIXELS / max(bounds.width, bounds.height))
    view = " ".join(map(number, (*bounds.at(-0.5, -0.5), bounds.width, bounds.height)))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{scale * bounds.width:.0f}" '
        f'height="{scale * bounds.height:.0f}" viewBox="{view}" font-family="sans-serif" text-anchor="middle" '
        f'role="img"><desc>{printable(description)}</desc>'
        f"{''.join(map(element, [Rounded(bounds, 0.15, PAPER), *scene.shapes]))}</svg>"
    )
