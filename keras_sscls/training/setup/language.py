"""The encoder for data in any language, where the user names none."""

from collections.abc import Sequence
from typing import NamedTuple

from keras_sscls.core.documents import Document, fingerprint, sentences_of
from keras_sscls.core.settings import Config
from keras_sscls.core.words import count_words
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.pretrained.delta import ABSTRACTS
from keras_sscls.pretrained.sources import DownloadError
from keras_sscls.registry.encoders import encoder_in
from keras_sscls.runs import recipes
from keras_sscls.runs.config import Parts
from keras_sscls.runs.run import Run
from keras_sscls.tokenizers.coverage import Coverage, sample_of
from keras_sscls.tokenizers.tokenizer import Tokenizer

_MULTILINGUAL, _LEARNED, _RIVAL = "multilingual", "words", "minilm"
_TOKENS = 128  # of each text, to judge by
# Pieces a word. Between these lie both technical English and everyday French.
_PLAIN_ENGLISH, _HARDLY_ENGLISH = 1.15, 1.35
_FUNCTION_WORDS = 0.2  # their least share in English: it has 0.24 to 0.57, and Spanish 0.15


class Choice(NamedTuple):
    """An encoder other than the default and why, if any, and the checkpoint if one was opened.

    `rival` is another English encoder, which may suit the labels better than the default.
    """

    encoder: str | None = None
    reason: str | None = None
    checkpoint: Checkpoint | None = None
    rival: str | None = None


def choose_encoder(
    config: Config, train: Sequence[Document], started: Sequence[Run], clean: Sequence[Document]
) -> Choice:
    """A training among those `started` keeps its choice, whatever can be fetched now.

    `clean` is `train` after its clean-up.
    """
    ours = recipes.with_defaults({"model": config.model})["encoder"]
    if config.encoder != ours or encoder_in(Parts.of(config).model.defaults):
        return Choice()  # that of a dataset's recipe, or of a user's model
    data = fingerprint(train) if started else None
    for run in (run for run in started if run.manifest.data_fingerprint.get("train") == data):
        if "encoder" in run.manifest.automatic:
            return Choice(run.config.encoder, f"{run.folder} began with it")
        if run.config.encoder == ours:
            return Choice()
    return _by_coverage(config.encoder, sample_of(sentences_of(clean)))


def rival_for(config: Config, choice: Choice, train: Sequence[Document]) -> str | None:
    """For documents, the ready-made encoder; but it has read nothing as long as a judgment."""
    parts = Parts.of(config)
    if choice.rival and parts.task.in_context:
        is_short = len(sentences_of(train)) <= config.document_window * len(train)
        return ABSTRACTS if is_short else None
    return choice.rival if parts.probes(config) else None


def _by_coverage(english: str, sample: Sequence[str]) -> Choice:
    """It fetches no weights but those of its choice."""
    try:
        checkpoint = Checkpoint(english)
        default, covered = Choice(None, None, checkpoint, _RIVAL), _coverage(checkpoint, sample)
    except DownloadError:
        if reads_as_english(sample):
            raise
        return _other_than("this text does not read as English", sample)
    if covered.fault:
        cause = f"the English vocabulary of {english} does not cover this text: {covered.fault}"
    elif _may_be_foreign(covered, sample):
        cause = f"the English vocabulary of {english} suits this text less well: {covered.cutting}"
    else:
        return default
    if covered.lacks_letters:
        return _other_than(cause, sample)
    try:
        other = Checkpoint(_MULTILINGUAL)
        its_pieces = _coverage(other, sample).pieces / max(covered.words, 1)
        if not covered.has_more_pieces(its_pieces):  # jargon or codes, and no other language
            return default
    except DownloadError:
        return _unfetched(cause) if covered.fault and not reads_as_english(sample) else default
    return _other_than(cause, sample, other)


def _other_than(cause: str, sample: Sequence[str], other: Checkpoint | None = None) -> Choice:
    try:
        other = other or Checkpoint(_MULTILINGUAL)
        if (covered := _coverage(other, sample)).lacks_letters:
            unknown = f"{_MULTILINGUAL} does not know its script: {covered.fault}"
            return Choice(_LEARNED, f"{cause}; and {unknown}")
        return Choice(_MULTILINGUAL, cause, other.with_weights())
    except DownloadError:
        return _unfetched(cause)


def _may_be_foreign(covered: Coverage, sample: Sequence[str]) -> bool:
    """If not, no other vocabulary is fetched."""
    is_doubtful = covered.has_more_pieces(_PLAIN_ENGLISH) and not reads_as_english(sample)
    return is_doubtful or covered.has_more_pieces(_HARDLY_ENGLISH)


def _unfetched(cause: str) -> Choice:
    return Choice(_LEARNED, f"{cause}; and {_MULTILINGUAL} could not be downloaded")


def _coverage(checkpoint: Checkpoint, sample: Sequence[str]) -> Coverage:
    return Coverage.of(Tokenizer(checkpoint.vocabulary, _TOKENS), sample)


def reads_as_english(sample: Sequence[str]) -> bool:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    counts = {word: count for word, count in count_words(sample, True).items() if word.isalpha()}
    common = sum(counts.get(word, 0) for word in ENGLISH_STOP_WORDS)
    return common >= _FUNCTION_WORDS * sum(counts.values())
