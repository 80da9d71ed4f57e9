"""A linear SVM on the TF-IDF of n-grams, which is distilled into a `words` model.

A network that starts from random embeddings learns its training texts by heart, and falls well
short of such an SVM on new ones. It does not if it must also agree with the SVM on augmented ones.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from keras_sscls.training.objectives import Objective

_CHARACTER_GRAMS = (2, 5)
_COST = 0.5  # the SVM's C
_SHARPNESS = 4.0  # turns the SVM's margins into logits
_MOST_PAIRS = 30_000  # the commonest; more would crowd the student's hashed table


class Teacher:
    """It reads token ids: the pieces, pairs of them, and the character n-grams within each.

    Args:
        pieces: The vocabulary's spellings, each after a space if it starts a word.
        sequences, targets: The training texts' token ids, and their task's targets.
        objective: That task's.
    """

    def __init__(
        self,
        pieces: Sequence[str],
        sequences: Sequence[np.ndarray],
        targets: np.ndarray,
        objective: Objective,
    ) -> None:
        self._size, self._objective = len(pieces), objective
        counter = CountVectorizer(analyzer="char", ngram_range=_CHARACTER_GRAMS, lowercase=False)
        self._grams_of = counter.fit_transform(pieces).astype("float32")
        pairs, counts = np.unique(self._flatten(sequences)[2], return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:_MOST_PAIRS]
        self._pairs = np.sort(pairs[commonest])
        blocks = self._counts(sequences)
        self._idfs = [_idf(block) for block in blocks]
        features, lengths = self._features(blocks)
        self._usual = [max(np.median(each), 1) for each in lengths]
        self._svm = objective.svm(features, targets, _COST)

    def probabilities(self, sequences: Sequence[np.ndarray]) -> np.ndarray:
        """[N, K]."""
        features, _ = self._features(self._counts(sequences))
        return self._objective.probabilities(_SHARPNESS * self._svm(features)).astype("float32")

    def evidence(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What each piece [V, K] and each pair [P, K] adds to a usual text's margins.

        Last come the pairs' ids [2, P].
        """
        scales = np.concatenate([r / n for r, n in zip(self._idfs, self._usual, strict=True)])
        weights = scales[:, None] * self._objective.centred(self._svm.kernel)
        pieces, pairs, grams = np.split(weights, [self._size, self._size + len(self._pairs)])
        return pieces + self._grams_of @ grams, pairs, np.array(np.divmod(self._pairs, self._size))

    def _flatten(self, sequences: Sequence[np.ndarray]) -> tuple[np.ndarray, ...]:
        """Each token's text, its id, and a number for it with the token before, if any."""
        rows = np.repeat(np.arange(len(sequences)), [len(ids) for ids in sequences])
        ids = np.concatenate(sequences).astype("int64")
        previous = np.where(np.diff(rows, prepend=-1) == 0, np.roll(ids, 1), 0)
        return rows, ids, previous * self._size + ids

    def _counts(self, sequences: Sequence[np.ndarray]) -> list[sparse.csr_array]:
        rows, ids, pairs = self._flatten(sequences)
        columns = np.searchsorted(self._pairs, pairs).clip(max=len(self._pairs) - 1)
        seen = self._pairs[columns] == pairs

        def count(rows: np.ndarray, columns: np.ndarray, width: int) -> sparse.csr_array:
            indices = rows.astype("int32"), columns.astype("int32")
            return sparse.csr_array(
                (np.ones(len(rows), "float32"), indices), (len(sequences), width)
            )

        singles = count(rows, ids, self._size)
        doubles = count(rows[seen], columns[seen], len(self._pairs))
        return [sparse.hstack([singles, doubles], "csr"), singles @ self._grams_of]

    def _features(
        self, blocks: Sequence[sparse.csr_array]
    ) -> tuple[sparse.csr_array, list[np.ndarray]]:
        """Sublinear TF-IDF, of unit length for the pieces and again for the characters.

        It overwrites the counts, and also gives each block's lengths [N] before that scaling.
        """
        lengths = []
        for block, idf in zip(blocks, self._idfs, strict=True):
            block.data = (1 + np.log(block.data)) * idf[block.indices]
            lengths.append(np.sqrt(block.power(2).sum(axis=1)))
            block.data /= np.repeat(lengths[-1].clip(1e-9), np.diff(block.indptr))
        return sparse.hstack(blocks, "csr"), lengths


def _idf(counts: sparse.csr_array) -> np.ndarray:
    """Each feature's smoothed IDF; 0 for one that no training text has."""
    texts = np.bincount(counts.indices, minlength=counts.shape[1])
    return ((texts > 0) * (1 + np.log((1 + counts.shape[0]) / (1 + texts)))).astype("float32")
