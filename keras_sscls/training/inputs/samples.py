"""What an epoch reads: each text or an excerpt of it, and copies of some among distractors."""

import re
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from keras_sscls.inference.batches import Batch
from keras_sscls.tokenizers.tokenizer import Tokenizer
from keras_sscls.training.inputs.distractors import Distractors

Encode = Callable[[Sequence[np.ndarray]], list[np.ndarray]]

_SIZES = (1536, 1024, 512)  # tokens of one text in a step: the first that the data can afford
_EPOCH_TOKENS = 500_000
_ROOM = 192  # tokens of a text with its distractors: a longer one outweighs a greeting anyway
_HEAD_LINES, _LINE_END = 2, re.compile(r"\S\s*\n(?=.*\S)")
_COPY_WEIGHT = 0.25  # in the loss: their large errors would drown out the plain texts
_FEWEST_COPIES, _MOST_COPIES = 1000, 0.5  # in a whole training; and as a share of the texts


@dataclass(frozen=True)
class Samples:
    """An epoch's token ids: of each of N texts, and then of the copies.

    Attributes:
        rows: The text that each is of.
        distractors: For each copy, which of its tokens are not the text's.
        vectors: What a frozen encoder gave for `ids`.
        draw: Under a teacher, which of its sets of augmented samples follows the copies.
    """

    ids: Sequence[np.ndarray]
    rows: np.ndarray
    distractors: dict[int, np.ndarray]
    vectors: Sequence[np.ndarray] | None
    draw: int = 0

    def weights(self, batch: Batch) -> np.ndarray:
        is_copy = [member in self.distractors for member in batch.members.tolist()]
        return batch.column(np.where(is_copy, _COPY_WEIGHT, 1).astype("float32"))

    def distractor_mask(self, batch: Batch) -> np.ndarray:
        mask = np.zeros(batch.shape, "float32")
        for row, member in enumerate(batch.members.tolist()):
            if (own := self.distractors.get(member)) is not None:
                mask[row, : len(own)] = own
        return mask


@dataclass(frozen=True)
class SampleBatch(Batch):
    samples: Samples = field(kw_only=True)


class Sampler:
    """Draws the samples of some `texts`, whose token `ids` are whole. See `Distractors` for `cues`.

    Attributes:
        size: The most tokens of an excerpt. A batch must have room for it, and one long text
            must not make every batch large.
        room: The most tokens of a copy.
    """

    def __init__(
        self,
        texts: Sequence[str],
        ids: Sequence[np.ndarray],
        tokenizer: Tokenizer,
        batch_size: int,
        cues: Callable[[], Set[str]] = frozenset,
    ) -> None:
        self._texts, self._ids, self._tokenizer, self._cues = texts, ids, tokenizer, cues
        self._lengths = np.array([len(own) for own in ids])

        def is_affordable(size: int) -> bool:
            cut = self._lengths.clip(max=size)
            return bool(cut.sum() <= _EPOCH_TOKENS and size <= batch_size * cut.mean())

        self.size = next(filter(is_affordable, _SIZES), _SIZES[-1])
        self.room = min(_ROOM, tokenizer.max_tokens)

    def draw(
        self, epochs: int, share: float, seed: int, frozen: tuple[list[np.ndarray], Encode] | None
    ) -> list[Samples]:
        """Each epoch's, or one's if all are alike.

        Args:
            epochs, seed: Those of the training.
            share: The copies of an epoch, as a share of the texts. Small data gets more.
            frozen: A frozen encoder's vectors for the texts, and what gives it for others.
        """
        rows = np.arange(len(self._ids))
        if not share and self._lengths.max() <= self.size:
            return [Samples(self._ids, rows, {}, frozen and frozen[0])]
        least = min(_FEWEST_COPIES / epochs, _MOST_COPIES * len(rows)) if share else 0
        count, drawn = round(max(share * len(rows), least)), []
        distractors = Distractors(self._texts, self._tokenizer.vocabulary, self._cues())
        for rng in (np.random.default_rng([seed, epoch, 2]) for epoch in range(epochs)):
            kept = [excerpt(size, self.size, self._tokenizer, rng) for size in self._lengths]
            chosen = rng.choice(rows, count, replace=False)
            copied, copies, masks = self._copies(chosen.tolist(), distractors, rng)
            ids, vectors = [*map(_taken, self._ids, kept), *copies], None
            if frozen:
                vectors = [*map(_taken, frozen[0], kept), *(frozen[1](copies) if copies else ())]
            marked = dict(enumerate(masks, len(rows)))
            drawn.append(Samples(ids, np.array([*rows, *copied]), marked, vectors))
        return drawn

    def _copies(
        self, rows: Sequence[int], distractors: Distractors, rng: np.random.Generator
    ) -> tuple[list[int], list[np.ndarray], list[np.ndarray]]:
        """Those that leave room: their rows, their ids, and a mask of their distractors."""
        bare = self._tokenizer.without_special
        first, last = self._tokenizer.vocabulary.special_tokens
        rows = [row for row in rows if self._lengths[row] < self.room and len(bare(self._ids[row]))]
        sides = [side for row in rows for side in distractors.around(self._texts[row], rng)]
        found, copies, masks = list(map(bare, self._tokenizer.encode(sides).ids)), [], []
        for row, before, after in zip(rows, found[::2], found[1::2], strict=True):
            share = (self.room - self._lengths[row]) / max(len(before) + len(after), 1)
            before, after = (side[: int(share * len(side))] for side in (before, after))
            head, rest = np.split(bare(self._ids[row]), [self._head_length(row, rng)])
            parts: list[Any] = [first, head, before, rest, after, last]
            copies.append(np.concatenate(parts).astype("int32"))
            masks.append(np.repeat([0, 0, 1, 0, 1, 0], list(map(len, parts))) > 0)
        return rows, copies, masks

    def _head_length(self, row: int, rng: np.random.Generator) -> int:
        """The tokens of some first lines, which stay above the distractors.

        Or a model would learn that the request is whatever follows a subject or a greeting.
        """
        ends = [line.end() for line in _LINE_END.finditer(self._texts[row])][:_HEAD_LINES]
        if not ends:
            return 0
        end = [0, *ends][rng.integers(len(ends) + 1)]
        [ids] = self._tokenizer.encode([self._texts[row][:end]]).ids
        return len(self._tokenizer.without_special(ids))


def excerpt(length: int, size: int, tokenizer: Tokenizer, rng: np.random.Generator) -> Any:
    """The positions of `size` of a longer text's tokens: its start, and a stretch of the rest.

    A third of the stretches are of its end, where a request often stands.
    """
    if length <= size:
        return slice(None)
    after = len(tokenizer.vocabulary.special_tokens[1])
    head, last = size // 2, length - (size - size // 2)
    start = last if rng.random() < 1 / 3 else int(rng.integers(head, last + 1))
    return np.r_[:head, start : start + size - head - after, length - after : length]


def _taken(values: np.ndarray, positions: Any) -> np.ndarray:
    return values if isinstance(positions, slice) else values[positions]  # a view costs memory too
