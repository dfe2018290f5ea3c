"""How near a message is to each example, from 0 to 1."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mindgate.inference.encoders import Floats

_SHARPNESS = 0.35
_OPENING_SHARE = 0.4

Indexes = NDArray[np.intp]


class Nearness(NamedTuple):
    """A row a message, and a column an example."""

    in_meaning: Floats
    in_manner: Floats
    """Also weighs how the texts open, which tells an order from a statement about its subject."""


class Kernel:
    def __init__(self, vectors: Floats, typical: Indexes) -> None:
        """The `typical` examples set the scale, so that it is the same for every catalog."""
        usual = vectors[typical]
        self._centre = usual.mean(axis=0)
        usual -= self._centre
        self._spread = np.sqrt(2 * np.einsum("ijk,ijk->j", usual, usual) / len(usual))[:, None]
        self._points = self._place(vectors)
        self._squares = [squares(points) for points in self._points]

    def to(self, vectors: Floats) -> Nearness:
        return _nearness(*map(_exponent, self._place(vectors), self._points, self._squares))

    def between(self, rows: Indexes, columns: Indexes) -> Nearness:
        exponents = []
        for points, lengths in zip(self._points, self._squares, strict=True):
            left = points[rows]
            right = left if columns is rows else points[columns]  # a square takes half the time
            exponents.append(_exponent(left, right, lengths[columns]))
        return _nearness(*exponents)

    def _place(self, vectors: Floats) -> tuple[Floats, Floats]:
        scaled = vectors - self._centre
        scaled /= self._spread
        meaning = np.ascontiguousarray(scaled[:, :2]).reshape(len(scaled), -1)
        return meaning, scaled[:, 2] + scaled[:, 3]


def _nearness(meaning: Floats, opening: Floats) -> Nearness:
    # In place: among the examples, each of these takes hundreds of megabytes.
    manner = opening
    manner -= meaning
    manner *= _OPENING_SHARE
    manner += meaning
    return Nearness(np.exp(meaning, out=meaning), np.exp(manner, out=manner))


def squares(points: Floats) -> Floats:
    result: Floats = np.einsum("ij,ij->i", points, points)
    return result


def _exponent(messages: Floats, examples: Floats, example_squares: Floats) -> Floats:
    # For one message, vecdot stays on this thread, where a product would wait for busy cores.
    exponent: Floats = (
        np.vecdot(examples, messages)[None] if len(messages) == 1 else messages @ examples.T
    )
    exponent *= 2
    exponent -= squares(messages)[:, None]
    exponent -= example_squares
    exponent *= _SHARPNESS
    return exponent
