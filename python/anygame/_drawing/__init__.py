"""A position as text, as SVG for a notebook, or as pixels."""

import json

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .board import scene_of
from .svg import to_svg


class Drawing:
    def __init__(self, game: _native.Game, facts: list[str]) -> None:
        picture, text = game.draw(facts)
        self.picture = json.loads(picture)
        if not self.picture["spaces"]:
            self.picture["facts"] = facts
        self.text = (text + " ".join(self.picture["facts"])).rstrip()

    def svg(self) -> str:
        return to_svg(scene_of(self.picture), self.text)

    def pixels(self) -> NDArray[np.uint8]:
        """`[height, width, 3]`, of one size for every position."""
        from .raster import to_pixels

        return to_pixels(scene_of(self.picture))
