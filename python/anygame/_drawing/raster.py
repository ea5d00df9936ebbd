"""Shapes as pixels, with Pillow."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from .shapes import PAPER, Line, Point, Polygon, Rounded, Scene

# The frames of a video must all be of one size.
SIDE = 512
# Pillow does not smooth edges, so it draws this many times as large.
OVERSAMPLING = 2
# Its own font lacks these.
PLAIN_SIGNS = str.maketrans("×–−", "x--")


@cache
def font(pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(pixels)


def to_pixels(scene: Scene) -> NDArray[np.uint8]:
    side = SIDE * OVERSAMPLING
    scale = side / max(scene.bounds.width, scene.bounds.height)
    image = Image.new("RGB", (side, side), PAPER)
    canvas = ImageDraw.Draw(image)

    def placed(*points: Point) -> list[Point]:
        return [(side / 2 + scale * (x - scene.bounds.x), side / 2 + scale * (y - scene.bounds.y)) for x, y in points]

    def pixels(length: float) -> int:
        return max(1, round(scale * length))

    for shape in scene.shapes:
        if isinstance(shape, Rounded):
            corners = placed(shape.box.at(-0.5, -0.5), shape.box.at(0.5, 0.5))
            canvas.rounded_rectangle(corners, scale * shape.radius, shape.fill, shape.stroke, pixels(shape.line))
        elif isinstance(shape, Polygon):
            canvas.polygon(placed(*shape.points), shape.fill, shape.stroke)
        elif isinstance(shape, Line):
            canvas.line(placed(shape.start, shape.end), shape.stroke, pixels(shape.line))
        else:
            text = " ".join((shape.plain or shape.text).split()).translate(PLAIN_SIGNS)
            canvas.text(placed(shape.at)[0], text, shape.fill, font(pixels(shape.size)), anchor="mm")
    return np.array(image.reduce(OVERSAMPLING))
