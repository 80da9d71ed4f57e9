"""Learning a vocabulary from training text, and growing one for a warm start."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from keras_sscls.core.documents import Document, texts_of
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.settings import Config
from keras_sscls.core.words import count_words, is_punctuation, split_words
from keras_sscls.tokenizers.definitions import learned_vocabulary
from keras_sscls.tokenizers.vocabulary import PAD, UNKNOWN, Vocabulary

# A piece for what took two would recut much familiar text, and gain little.
_FEWEST_PARTS = 3
_FEWEST_USES = 2


def learn_under(config: Config, documents: Sequence[Document]) -> Vocabulary:
    return learn(texts_of(documents), config.vocabulary_size, config.lowercase, config.min_texts)


def learn(texts: Sequence[str], size: int, lowercase: bool, min_texts: int = 1) -> Vocabulary:
    """Learn up to about `size` subword pieces, with every character of `texts` among them."""
    counts = count_words(texts, lowercase)
    if not counts:
        raise SsclsError("the training text has no visible character. Check --text-column.")
    alphabet = sorted(set("".join(counts)))
    merged = [
        piece[1:] if piece.startswith("▁") else f"##{piece}"
        for piece in _byte_pair_pieces(counts, size + len(alphabet) + 2)
        if piece != "▁"
    ]
    rare = rare_pieces(merged, texts, lowercase, min_texts)
    pieces = [PAD, UNKNOWN, *alphabet, *(f"##{character}" for character in alphabet)]
    pieces += [piece for piece in merged if piece not in rare]
    return learned_vocabulary(list(dict.fromkeys(pieces)), lowercase, min_texts)


def without_rare_pieces(old: Vocabulary, texts: Sequence[str], min_texts: int) -> Vocabulary:
    """Each one's slot stays, unused, so that the others keep their ids."""
    rare = rare_pieces(old.pieces, texts, old.lowercase, min_texts)
    pieces = ["" if piece in rare else piece for piece in old.pieces]
    return learned_vocabulary(pieces, old.lowercase, min_texts)


def grow_vocabulary(
    old: Vocabulary, texts: Sequence[str], size: int, min_texts: int = 1
) -> tuple[Vocabulary, list[list[int]]]:
    """Add the unseen characters of `texts`, and its recurring pieces that `old` spells badly.

    It also gives the old ids that each piece stands for.
    """
    matcher = _GreedyMatcher(old.pieces)
    learned = learn(texts, size, old.lowercase, min_texts).pieces
    spellings = {piece: matcher.ids(piece) for piece in learned if piece not in matcher.index}
    wanted = [
        piece
        for piece, ids in spellings.items()
        if len(ids) >= _FEWEST_PARTS or matcher.index[UNKNOWN] in ids
    ]
    uses = _count_uses([*old.pieces, *wanted], count_words(texts, old.lowercase))
    added = [p for p in wanted if uses[p] >= _FEWEST_USES or len(p.removeprefix("##")) == 1]
    sources = [[index] for index in range(len(old.pieces))] + [spellings[p] for p in added]
    grown = learned_vocabulary([*old.pieces, *added], old.lowercase, min(old.min_texts, min_texts))
    return grown, sources


def rare_words(texts: Iterable[str], lowercase: bool, min_texts: int) -> set[str]:
    """Those longer than a character that fewer than `min_texts` distinct texts have."""
    if min_texts == 1:
        return set()
    found = _texts_by_word(texts, lowercase, min_texts)
    return {word for word, numbers in found.items() if len(word) > 1 and len(numbers) < min_texts}


def rare_pieces(
    pieces: Iterable[str], texts: Iterable[str], lowercase: bool, min_texts: int
) -> set[str]:
    """The same of pieces. One counts where it starts a word, or as `##x` within one."""
    if min_texts == 1:
        return set()
    texts_with: dict[str, set[int]] = {
        piece: set()
        for piece in pieces
        if len(piece.removeprefix("##")) > 1 and not piece.startswith("[")
    }
    prefixes = {piece[: end + 1] for piece in texts_with for end in range(len(piece))}
    for word, numbers in _texts_by_word(texts, lowercase, min_texts).items():
        for start in range(len(word)):
            piece, end = "##" if start else "", start
            while end < len(word) and (piece := piece + word[end]) in prefixes:
                if piece in texts_with and len(texts_with[piece]) < min_texts:
                    texts_with[piece] |= numbers
                end += 1
    return {piece for piece, numbers in texts_with.items() if len(numbers) < min_texts}


def _texts_by_word(texts: Iterable[str], lowercase: bool, enough: int) -> dict[str, set[int]]:
    """The numbers of up to `enough` texts that have each word.

    A line counts once, whatever its case, spacing and punctuation. So a copy of a text adds
    nothing, and nor does a signature or a quotation that stands in many.
    """
    found: defaultdict[str, set[int]] = defaultdict(set)
    seen = set()
    for number, text in enumerate(texts):
        for line in text.split("\n"):
            words = split_words(line, lowercase)
            key = "".join(word for word in words if word[1:] or not is_punctuation(word)).casefold()
            for word in words:
                numbers = found[word]  # a copy may spell a word of its own, which then has none
                if key not in seen and len(numbers) < enough:
                    numbers.add(number)
            seen.add(key)
    return found


def _byte_pair_pieces(counts: Mapping[str, int], size: int) -> list[str]:
    import sentencepiece

    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(
            word[:1000] for word, count in sorted(counts.items()) for _ in range(count)
        ),
        model_writer=model,
        model_type="bpe",
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        bos_id=-1,
        eos_id=-1,
        num_threads=1,
        minloglevel=2,
    )
    learned = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [learned.id_to_piece(index) for index in range(1, learned.get_piece_size())]


class _GreedyMatcher:
    """Splits a word as WordPiece does: the longest piece first."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self.index = {piece: index for index, piece in enumerate(pieces)}
        self._longest = max(map(len, pieces))

    def ids(self, word: str) -> list[int]:
        """`word` may be a continuation piece, such as `##ing`."""
        ids: list[int] = []
        start = 2 if word.startswith("##") else 0
        while start < len(word):
            # An unseen character is a word of its own.
            prefix = "##" if start and ids[-1:] != [self.index[UNKNOWN]] else ""
            ends = range(min(len(word), start + self._longest), start, -1)
            end = next((e for e in ends if prefix + word[start:e] in self.index), start + 1)
            ids.append(self.index.get(prefix + word[start:end], self.index[UNKNOWN]))
            start = end
        return ids


def _count_uses(pieces: Sequence[str], words: Mapping[str, int]) -> Counter[str]:
    matcher = _GreedyMatcher(pieces)
    uses: Counter[str] = Counter()
    for word, count in words.items():
        for index in matcher.ids(word):
            uses[pieces[index]] += count
    return uses
