"""Word vectors that start the `words` encoder's embeddings."""

import gzip
import itertools
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.words import count_words
from keras_sscls.pretrained.checkpoint import Checkpoint, names_checkpoint
from keras_sscls.pretrained.tensors import TOKEN_TABLE
from keras_sscls.tokenizers.definitions import learned_vocabulary
from keras_sscls.tokenizers.learning import rare_words
from keras_sscls.tokenizers.vocabulary import PAD, UNKNOWN, Vocabulary

# BERT normalizes its token vectors after the look-up, so their own scale is arbitrary and
# small enough for an optimizer to wipe out. They are rescaled as that normalization would.
_TABLE_DEVIATION = 1.0
_CASE_SAMPLE = 5_000  # words


@dataclass(frozen=True)
class Vectors:
    """A vocabulary, a row for each of its pieces, and a line on how it covers the data."""

    vocabulary: Vocabulary
    table: np.ndarray
    coverage: str
    address: str | None = None  # of its checkpoint on the Hub


def load_vectors(
    name: str, texts: Sequence[str], extra_words: int, seed: int, min_texts: int = 1
) -> Vectors:
    """Load a checkpoint's token embeddings, or a text file of vectors.

    From a file come the words that `min_texts` of `texts` have, and its first `extra_words`
    (such files start with the commonest). Such a word that the file lacks starts at random.
    """
    if names_checkpoint(name):
        return _from_checkpoint(name)
    if not Path(name).is_file():
        raise SsclsError(
            f"--vectors {name}: no such file. Give a GloVe, word2vec or fastText text file, "
            "or minilm."
        )
    return _from_file(Path(name), texts, extra_words, seed, min_texts)


def _from_checkpoint(name: str) -> Vectors:
    checkpoint = Checkpoint(name)
    table = checkpoint.tensors[f"{TOKEN_TABLE}.weight"][: len(checkpoint.vocabulary.pieces)]
    table = table * (_TABLE_DEVIATION / table.std())
    coverage = f"all {len(table):,} pieces of {name}"
    return Vectors(checkpoint.vocabulary, table, coverage, checkpoint.address)


def _from_file(
    path: Path, texts: Sequence[str], extra_words: int, seed: int, min_texts: int
) -> Vectors:
    sample = (word for _, word, _ in itertools.islice(_entries(path), _CASE_SAMPLE))
    lowercase = all(word == word.lower() for word in sample if word.isalpha())
    counts = count_words(texts, lowercase)
    own = counts.keys() - rare_words(texts, lowercase, min_texts)
    rows: dict[str, np.ndarray] = {}
    for rank, (line, word, numbers) in enumerate(_entries(path)):
        wanted = word in own or (rank < extra_words and word in count_words([word], lowercase))
        if wanted and word not in rows:
            rows[word] = _vector(path, line, numbers)
    covered = [count for word, count in counts.items() if word in rows]
    if not covered:
        recurring = f" that is in {min_texts} texts" if len(own) < len(counts) else ""
        raise SsclsError(
            f"{path} has no word of the training text{recurring}. Give vectors in its language."
        )

    known = np.stack(list(rows.values()))
    missing = sorted(own - rows.keys())
    fresh = np.random.default_rng(seed).normal(0, known.std() / 4, (len(missing), known.shape[1]))
    table = np.concatenate([np.zeros_like(known, shape=(2, known.shape[1])), known, fresh])
    coverage = (
        f"{path.name} covers {len(covered):,} of {len(counts):,} words, "
        f"{sum(covered) / counts.total():.1%} of the training text"
    )
    if left_out := len(counts.keys() - own - rows.keys()):
        coverage += f"; {left_out:,} that are in fewer than {min_texts} texts are left out"
    vocabulary = learned_vocabulary([PAD, UNKNOWN, *rows, *missing], lowercase, min_texts)
    return Vectors(vocabulary, table.astype("float32"), coverage)


def _entries(path: Path) -> Iterator[tuple[int, str, list[bytes]]]:
    """Each line's number, word and numbers. A word may hold spaces, as some of GloVe's do."""
    width = 0
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
            for line, content in enumerate(lines, start=1):
                parts = content.split()
                is_header = line == 1 and len(parts) == 2 and all(map(bytes.isdigit, parts))
                if is_header:  # word2vec's "COUNT WIDTH"
                    width = int(parts[1])
                elif parts:
                    width = width or len(parts) - 1
                    if not 0 < width <= len(parts) - (not content[:1].isspace()):
                        raise _malformed(path, line)
                    word = b" ".join(parts[:-width]).decode("utf-8-sig", errors="replace")
                    yield line, word, parts[-width:]
    except (OSError, EOFError, zlib.error) as error:
        raise SsclsError(f"{path} cannot be read ({error}). Check the file.") from error


def _vector(path: Path, line: int, numbers: list[bytes]) -> np.ndarray:
    try:
        return np.asarray_chkfinite([float(number) for number in numbers], dtype="float32")
    except ValueError as error:
        raise _malformed(path, line) from error


def _malformed(path: Path, line: int) -> SsclsError:
    return SsclsError(
        f"{path}, line {line}: not a word and its vector. "
        "Give GloVe, word2vec or fastText vectors as text (.txt or .vec), not binary."
    )
