"""From token ids to batches. XLA compiles once for each shape, so it gets only a few."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from keras_sscls.inference.packing import SHORTEST_ROW, SPARE, fill
from keras_sscls.tokenizers.windows import TokenWindows

_MOST_WIDTHS = 3
# What one more shape costs to compile, in the padded tokens that a head reads in that time.
_SHAPE_COST = 120_000

Shapes = tuple[tuple[int, int], tuple[int, int] | None]  # a `Batch`'s shape and packed shape


@dataclass(frozen=True)
class Batch:
    """Some sentences, and where their tokens go.

    Attributes:
        members: The sentences' indices. They fill the first rows; the rest is padding.
        shape: The padded shape [B, T].
        packed_shape: The shape [R, L] of the encoder's packed rows, if it packs.
        starts: Where each member starts in those rows, flattened; or each of its `windows`.
    """

    members: np.ndarray
    shape: tuple[int, int]
    packed_shape: tuple[int, int] | None = None
    starts: Sequence[int] = ()
    windows: TokenWindows | None = None

    def inputs(
        self, sequences: Sequence[np.ndarray], vectors: Sequence[np.ndarray] | None = None
    ) -> dict[str, np.ndarray]:
        """A model's inputs. `vectors` are a frozen encoder's outputs for `sequences`."""
        lengths = self.column(np.array([len(sequences[each]) for each in self.members.tolist()]))
        mask = np.arange(self.shape[1]) < lengths[:, None]
        inputs = {"token_ids": self._padded(sequences, mask), "padding_mask": mask.astype("int32")}
        if vectors is not None:
            inputs["token_vectors"] = self._padded(vectors, mask)
        elif self.packed_shape:
            packing = np.full(self.packed_shape, -1, dtype="int32")
            windows, starts = self.windows or TokenWindows(self.shape[1]), iter(self.starts)
            for row, length in enumerate(lengths[: len(self.members)].tolist()):
                for own, start in zip(windows.positions(length), starts, strict=False):
                    packing.flat[start : start + len(own)] = row * self.shape[1] + own
            inputs["packing"] = packing
        return inputs

    def column(self, values: np.ndarray) -> np.ndarray:
        """A value for each member, followed by zeros for the padding rows."""
        padded = np.zeros((self.shape[0], *values.shape[1:]), values.dtype)
        padded[: len(values)] = values
        return padded

    def _padded(self, sequences: Sequence[np.ndarray], mask: np.ndarray) -> np.ndarray:
        values = np.concatenate([sequences[member] for member in self.members.tolist()])
        padded = np.zeros(self.shape + values.shape[1:], dtype=values.dtype)
        padded[mask] = values
        return padded


class FixedShapes:
    """Plans batches for a compiled model.

    Sentences are grouped under up to three widths, and each width has one shape. Packed rows
    spare the encoder all padding, so they have one width, the widest so far.

    Args:
        lengths: Each sentence's number of tokens.
        batch_size: The sentences in a batch.
        packed: Whether to plan packed rows too. They hold `batch_size` sentences of the
            mean length, so a batch of long ones has fewer, and one of short ones more.
        passes: How often the data will be read, which decides how many widths pay.
        compiled: The shapes of earlier data, by width. They are used again, and any new one
            is added, so that a long stream of parts compiles no more than its first.
        windows: Those in which a long sentence is packed.
    """

    def __init__(
        self,
        lengths: Sequence[int],
        batch_size: int,
        packed: bool,
        passes: int = 1,
        compiled: dict[int, Shapes] | None = None,
        windows: TokenWindows | None = None,
    ) -> None:
        self._lengths, self._windows = np.asarray(lengths), windows
        self._shapes = {} if compiled is None else compiled
        widths, longest = sorted(self._shapes), int(self._lengths.max())
        if not widths:
            widths = [max(1, longest)] if packed else _choose_widths(self._lengths, passes)
        elif longest > widths[-1]:  # with room to spare, for a still longer one
            widths.append(2 ** math.ceil(math.log2(longest)))
        self.widths = widths[-1:] if packed else widths
        group_of = np.searchsorted(self.widths, self._lengths)
        for group, width in enumerate(self.widths):
            if width not in self._shapes:
                own = self._lengths[group_of == group]
                # A later part may have many sentences of a width that this one has few of.
                size = min(batch_size, len(own)) if compiled is None or packed else batch_size
                self._shapes[width] = (
                    self._packed_shapes(size, own.mean(), width)
                    if packed
                    else ((size, width), None)
                )

    def plan(
        self, rng: np.random.Generator | None = None, lengths: Sequence[int] | None = None
    ) -> list[Batch]:
        """One pass over every sentence, or over others of these `lengths`; shuffled by `rng`."""
        batches: list[Batch] = []
        sizes = self._lengths if lengths is None else np.asarray(lengths)
        group_of = np.searchsorted(self.widths, sizes)
        for group, width in enumerate(self.widths):
            members = np.flatnonzero(group_of == group)
            members = rng.permutation(members) if rng else members
            shape, packed_shape = self._shapes[width]
            if packed_shape:
                batches += self._pack(members, sizes.tolist(), shape, packed_shape)
            elif len(members):
                parts = np.array_split(members, math.ceil(len(members) / shape[0]))
                batches += [Batch(part, shape) for part in parts]
        return [batches[i] for i in rng.permutation(len(batches))] if rng else batches

    def _pack(
        self,
        members: np.ndarray,
        lengths: Sequence[int],
        shape: tuple[int, int],
        packed_shape: tuple[int, int],
    ) -> Iterator[Batch]:
        split = cache((self._windows or TokenWindows(shape[1])).lengths)
        room = packed_shape, shape[0], math.prod(packed_shape) + shape[0]
        for taken, starts in fill(members.tolist(), lambda own: split(lengths[own]), *room):
            yield Batch(np.array(taken), shape, packed_shape, starts, self._windows)

    def _packed_shapes(self, size: int, mean_length: float, width: int) -> Shapes:
        longest = (self._windows or TokenWindows(width)).lengths(width).tolist()
        row_length = max(SHORTEST_ROW, longest[0])
        least = math.ceil(len(longest) / (row_length // longest[0]))
        rows = max(least, round(size * mean_length / row_length))
        return (math.floor(SPARE * size), width), (rows, row_length)


def own_shapes(lengths: Sequence[int], batch_size: int) -> list[Batch]:
    """Batches for an uncompiled model: of like lengths, and no larger than they need be."""
    order = np.argsort(lengths, kind="stable")
    parts = (order[start : start + batch_size] for start in range(0, len(order), batch_size))
    return [Batch(part, (len(part), max(1, lengths[part[-1]]))) for part in parts]


def of_tokens(lengths: Sequence[int], most: int) -> list[Batch]:
    """The same with about `most` tokens each, and the longest sentences first."""
    order, start, planned = np.argsort(lengths, kind="stable")[::-1], 0, []
    while start < len(order):
        width = max(1, lengths[order[start]])
        members = order[start : start + max(1, most // width)]
        planned.append(Batch(members, (len(members), width)))
        start += len(members)
    return planned


def _choose_widths(lengths: np.ndarray, passes: int) -> list[int]:
    """The widths that cost least in padding and compiling together."""
    longest = max(1, int(lengths.max()))
    quantiles = np.quantile(lengths, np.linspace(0.3, 0.98, 18), method="higher")
    narrower = sorted({int(length) for length in quantiles if 0 < length < longest})
    choices = (
        [*widths, longest]
        for count in range(_MOST_WIDTHS)
        for widths in itertools.combinations(narrower, count)
    )

    def cost(widths: list[int]) -> float:
        padded = np.array(widths)[np.searchsorted(widths, lengths)]
        return float(passes * padded.sum() + _SHAPE_COST * len(widths))

    return min(choices, key=cost)
