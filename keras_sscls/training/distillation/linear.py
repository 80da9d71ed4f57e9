"""A linear SVM on the TF-IDF of n-grams, which is distilled into a `words` model.

A network that starts from random embeddings learns its training texts by heart, and falls well
short of such an SVM on new ones. It does not if it must also agree with the SVM on augmented ones.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from keras_sscls.encoders import WordsEncoder
from keras_sscls.training.distillation.teacher import Answers, Teacher
from keras_sscls.training.objectives import Objective

_CHARACTER_GRAMS = (2, 5)
_COST = 0.5  # the SVM's C
_SHARPNESS = 4.0  # turns the SVM's margins into logits
_MOST_PAIRS = 30_000  # the commonest; more would crowd the student's hashed table
_AT_ONCE = 2000  # texts
_TABLE_DEVIATION = 0.3
_NOISE = 0.1  # the share of the random table that stays


class LinearTeacher(Teacher):
    """Its features are the pieces and pairs of them, and the character n-grams within each.

    Args:
        pieces: The vocabulary's spellings, each after a space if it starts a word.
        ids, targets: The training texts' token ids, and their task's targets.
        objective: That task's.
    """

    is_cheap = True

    def __init__(
        self,
        pieces: Sequence[str],
        ids: Sequence[np.ndarray],
        targets: np.ndarray,
        objective: Objective,
    ) -> None:
        self._size, self._objective = len(pieces), objective
        counter = CountVectorizer(analyzer="char", ngram_range=_CHARACTER_GRAMS, lowercase=False)
        self._grams_of = counter.fit_transform(pieces).astype("float32")
        _, self._tokens, pairs = self._flatten(ids)
        pairs, counts = np.unique(pairs, return_counts=True)
        self._pairs = np.sort(pairs[np.argsort(-counts, kind="stable")[:_MOST_PAIRS]])
        blocks = self._counts(ids)
        self._tf_idfs = [TfidfTransformer(norm=None, sublinear_tf=True).fit(b) for b in blocks]
        for tf_idf, block in zip(self._tf_idfs, blocks, strict=True):
            tf_idf.idf_ *= block.sum(axis=0) > 0  # as in a vectorizer, an unseen one counts for 0
        lengths = (sparse.linalg.norm(block, axis=1) for block in self._weighted(blocks))
        self._usual = [max(np.median(each), 1) for each in lengths]
        self._svm = objective.svm(self._features(ids), targets, _COST)

    def answers(self, ids: Sequence[np.ndarray], sizes: Sequence[int]) -> Answers:
        parts = (ids[start : start + _AT_ONCE] for start in range(0, len(ids), _AT_ONCE))
        logits = (_SHARPNESS * self._svm(self._features(part)) for part in parts)
        found = [self._objective.probabilities(each).astype("float16") for each in logits]
        return Answers(np.concatenate(found))

    def substitutes(self, tokens: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Half are as common as in the data. The others reach pieces that only new text uses."""
        common = rng.choice(self._tokens, len(tokens))
        any_piece = rng.integers(1, self._size, size=len(tokens))
        return np.where(rng.random(len(tokens)) < 0.5, common, any_piece)

    def start_embeddings(self, encoder: WordsEncoder, seed: int, is_trained: bool) -> None:
        """Add what each piece and pair adds to a usual text's margins, a direction a label."""
        scales = [each.idf_ / usual for each, usual in zip(self._tf_idfs, self._usual, strict=True)]
        weights = np.concatenate(scales)[:, None] * self._objective.centred(self._svm.kernel)
        pieces, pairs, grams = np.split(weights, [self._size, self._size + len(self._pairs)])
        pieces = pieces + self._grams_of @ grams
        labels, size = pieces.shape[1], max(pieces.shape[1], encoder.width)
        random = np.random.default_rng(seed).normal(size=(size, size))
        directions = np.linalg.qr(random)[0][:labels, : encoder.width]
        directions *= _TABLE_DEVIATION / ((pieces @ directions).std() or 1)
        kept = (1 if is_trained else _NOISE) * encoder.tokens.embeddings.numpy()
        encoder.tokens.embeddings.assign(pieces @ directions + kept)
        if encoder.pair_buckets:
            table = is_trained * encoder.pairs.embeddings.numpy()
            np.add.at(
                table, encoder.bucket(*np.divmod(self._pairs, self._size)), pairs @ directions
            )
            encoder.pairs.embeddings.assign(table)

    def _flatten(self, ids: Sequence[np.ndarray]) -> tuple[np.ndarray, ...]:
        """Each token's text, its id, and a number for it with the token before, if any."""
        rows = np.repeat(np.arange(len(ids)), [len(own) for own in ids])
        tokens = np.concatenate(ids).astype("int64")
        previous = np.where(np.diff(rows, prepend=-1) == 0, np.roll(tokens, 1), 0)
        return rows, tokens, previous * self._size + tokens

    def _counts(self, ids: Sequence[np.ndarray]) -> list[sparse.csr_array]:
        """Of the pieces with their pairs, and of the character n-grams."""
        rows, tokens, pairs = self._flatten(ids)
        columns = np.searchsorted(self._pairs, pairs).clip(max=len(self._pairs) - 1)
        seen = self._pairs[columns] == pairs

        def count(rows: np.ndarray, columns: np.ndarray, width: int) -> sparse.csr_array:
            indices = rows.astype("int32"), columns.astype("int32")
            return sparse.csr_array((np.ones(len(rows), "float32"), indices), (len(ids), width))

        singles = count(rows, tokens, self._size)
        doubles = count(rows[seen], columns[seen], len(self._pairs))
        return [sparse.hstack([singles, doubles], "csr"), singles @ self._grams_of]

    def _weighted(self, blocks: Sequence[sparse.csr_array]) -> list[sparse.csr_array]:
        return [each.transform(block) for each, block in zip(self._tf_idfs, blocks, strict=True)]

    def _features(self, ids: Sequence[np.ndarray]) -> sparse.csr_array:
        return sparse.hstack(list(map(normalize, self._weighted(self._counts(ids)))), "csr")
