"""Observations laid out on a game's grid."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Planes:
    """Turns observations into the planes of a convolutional network: `game.planes(observations)`.

    Each kind of fact that lies on the grid has a plane. So has each fact off the grid, such as who has control, which
    fills its plane. A relation off the grid with more than eight facts, such as a counter, is left out.

    Attributes:
        names: What each plane stands for, with `_` for the coordinates.
        rows: The values of the first coordinate.
        columns: The values of the second.
        shape: The numbers of planes, rows and columns.
        left_out: The places in `game.facts` that no plane has.
    """

    def __init__(
        self, width: int, names: list[str], rows: list[str], columns: list[str], sources: list[list[int | None]]
    ) -> None:
        self.names = names
        self.rows = rows
        self.columns = columns
        self.shape = (len(names), len(rows), len(columns))
        cells = [source for plane in sources for source in plane]
        self.left_out = sorted(set(range(width)).difference(cells))
        self._width = width
        self._sources = np.array([source or 0 for source in cells]).reshape(self.shape)
        self._has_source = np.array([source is not None for source in cells], np.uint8).reshape(self.shape)

    def __call__(self, observations: ArrayLike) -> NDArray[np.uint8]:
        """Takes `[..., facts]`, and gives `[..., planes, rows, columns]`."""
        array = np.asarray(observations, np.uint8)
        if array.shape[-1:] != (self._width,):
            raise ValueError(f"an observation of this game has {self._width} columns, and the shape is {array.shape}")
        planes = np.take(array, self._sources, axis=-1)
        planes &= self._has_source
        return planes

    def __repr__(self) -> str:
        return f"<anygame.Planes {self.shape}>"
