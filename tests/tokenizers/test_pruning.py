import pytest

from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.registry.tokenizers import build_tokenizer
from keras_sscls.tokenizers.pruning import pruned
from tests import support
from tests.support.checkpoints import write_checkpoint

COMMON = [f"{filler} pear {other}" for filler in ("the", "my", "a") for other in ("is", "here")]
COMMON += [f"{text} again" for text in COMMON]


@pytest.fixture(scope="module", params=["bert", "roberta", "xlm-roberta"])
def whole(request, tmp_path_factory):
    folder = write_checkpoint(tmp_path_factory.mktemp("checkpoint"), request.param)
    return Checkpoint(str(folder)).vocabulary.without_special_tokens()


def pieces_of(vocabulary, texts):
    found = build_tokenizer(vocabulary, 64).encode(texts).ids
    return [[vocabulary.pieces[index] for index in own] for own in found]


def cut(whole, texts):
    return pruned(whole, len(whole.pieces) - 15, build_tokenizer(whole, 64).encode(texts).ids, 3)


def test_common_words_keep_their_pieces_and_others_are_spelled_with_what_is_left(whole):
    small, others = cut(whole, COMMON), [text for text, _ in support.topic_rows(50)]
    assert len(small.pieces) < len(whole.pieces) - 10
    assert small.pieces == [piece for piece in whole.pieces if piece in small.pieces]
    assert pieces_of(small, COMMON) == pieces_of(whole, COMMON)
    assert small.pieces[small.mask_token_id] == whole.pieces[whole.mask_token_id]
    if whole.unknown_id is not None:
        assert small.pieces[small.unknown_id] == whole.pieces[whole.unknown_id]
    known = [own for own in pieces_of(small, others) if "[UNK]" not in own]
    spelled = {
        "".join(small.spellings[small.pieces.index(p)] for p in own).strip() for own in known
    }
    assert set() < spelled <= {*others}


def test_what_is_kept_shows_no_word_of_a_single_text(whole):
    lost = [word for own in support.TOPICS.values() for word in own if word != "pear"]
    secret = " ".join(lost)
    assert cut(whole, [*COMMON, secret, secret, secret]).pieces == cut(whole, COMMON).pieces
    shared = [f"{secret} {filler}" for filler in ("the", "my", "a")]
    assert pieces_of(cut(whole, [*COMMON, *shared]), shared) == pieces_of(whole, shared)


def test_a_script_that_the_texts_lack_goes_first(tmp_path):
    whole = Checkpoint(str(write_checkpoint(tmp_path, "xlm-roberta"))).vocabulary
    whole = whole.without_special_tokens()
    assert "з" in whole.pieces
    assert "з" not in cut(whole, COMMON).pieces
    assert "з" in cut(whole, ["Где мой", "мой Где", "мой мой"]).pieces
