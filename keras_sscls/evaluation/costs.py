"""How much attribution a report can afford, so that it takes seconds."""

from collections.abc import Iterable

from keras_sscls.inference import occlusion

_WORDS = 100_000  # that are read in all, by an encoder as wide as MiniLM
_MINILM_WIDTH = 384
_BYTES_PER_WORD = 5.5  # which holds in scripts with no spaces too
_OTHER_READINGS = 6  # of a text: for its label, and for the test's drops


class Budget:
    """An encoder's cost goes with its `width` squared. `scale` gives a benchmark more."""

    def __init__(self, width: object, scale: float = 1.0) -> None:
        share = min(1.0, (_MINILM_WIDTH / width) ** 2) if isinstance(width, int) else 1
        self._left = _WORDS * share * scale

    def spend(self, texts: Iterable[str], share: float = 1.0) -> bool:
        """Pay for the attribution of a `share` of these, if that much is left."""
        sizes = (round(len(text.encode(errors="replace")) / _BYTES_PER_WORD) for text in texts)
        cost = share * sum(occlusion.words_read(size) + _OTHER_READINGS * size for size in sizes)
        if cost > self._left:
            return False
        self._left -= cost
        return True
