"""Augmented samples: parts of two texts, with some tokens swapped. A teacher labels them."""

from collections.abc import Sequence

import numpy as np

from keras_sscls.training.distillation.teacher import Teacher

_SHORTEST_CROP = 6  # tokens
_MOST_SWAPPED = 0.4  # the share of a sample's tokens


def augmented(
    ids: Sequence[np.ndarray], rows: np.ndarray, teacher: Teacher, rng: np.random.Generator
) -> list[np.ndarray]:
    """A sample of each of these `rows`, none longer than the longest text.

    A splice has a stretch of another text in place of one of its own, a crossover ends as another
    text does, and a crop is a stretch alone.
    """
    if not len(rows):
        return []
    tokens, lengths = np.concatenate(ids), np.array([len(own) for own in ids])
    offsets, others = np.cumsum(lengths) - lengths, rng.integers(len(ids), size=len(rows))
    own, size, other, other_size = offsets[rows], lengths[rows], offsets[others], lengths[others]
    first, last = np.sort(rng.integers(size + 1, size=(2, len(rows))), axis=0)
    spliced, none = np.minimum(last - first, other_size), np.zeros_like(size)
    share = rng.random(len(rows))
    head, cut = (np.ceil(share * each).astype(int) for each in (size, other_size))
    cropped = np.maximum(head, size.clip(max=_SHORTEST_CROP))

    def somewhere(start: np.ndarray, room: np.ndarray) -> np.ndarray:
        return start + rng.integers(room + 1)

    spans = np.array(  # [kinds, 3 spans, start and length, rows]
        [
            [
                (own, first),
                (somewhere(other, other_size - spliced), spliced),
                (own + last, size - last),
            ],
            [(own, head), (other + cut, other_size - cut), (own, none)],
            [(somewhere(own, size - cropped), cropped), (own, none), (own, none)],
        ]
    )
    kinds = rng.integers(len(spans), size=len(rows))
    starts, counts = spans[kinds, :, :, np.arange(len(rows))].transpose(2, 0, 1)
    sizes, counts = counts.sum(axis=1), counts.ravel()
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    samples = tokens[np.repeat(starts.ravel(), counts) + within]
    swapped = rng.random(len(samples)) < np.repeat(_MOST_SWAPPED * rng.random(len(rows)), sizes)
    samples[swapped] = teacher.substitutes(samples[swapped], rng)
    return np.split(samples, np.cumsum(sizes)[:-1])
