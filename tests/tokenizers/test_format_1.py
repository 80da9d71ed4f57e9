"""The library in place of format 1's tokenizers, with those as the oracle."""

import random
import re

import pytest

from keras_sscls.core import files
from keras_sscls.registry.tokenizers import TOKENIZERS, build_served_tokenizer, build_tokenizer
from keras_sscls.runs import tokenizer_files
from keras_sscls.runs.tokenizer_files import TokenizerSettings
from keras_sscls.tokenizers import format_1
from keras_sscls.tokenizers.tokenizer import Tokenizer

PLAIN = re.findall(f"[{format_1.PLAIN}]", "".join(map(chr, range(0x4E20))))
ODD = ["Straße", "5 µm²…", "ΣΟΦΟΣ σοφός", "Trenn\xadstrich", "می\u200cروم", "ﬁn ½ Ｅ", "cafe\u0301"]
ODD += ["मेरा ऑर्डर", "a\x01b\u200bc", "🙏🏽"]


@pytest.fixture(params=[(s, c) for s in ("bert", "words") for c in (True, False)], ids=str)
def vocabulary(request, tmp_path):
    (style, lowercase), rng = request.param, random.Random(0)
    letters = {c for c in "".join([*PLAIN, *ODD, "μ2⁄ι"]) if c.isprintable() and c != " "}
    letters = sorted(letters - set(rng.sample(PLAIN[130:], 30)))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{c}" for c in letters), "ab"]
    (tmp_path / "vocab.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")
    settings = TokenizerSettings(
        style=style, lowercase=lowercase, pieces=len(pieces), fingerprint=files.digest(pieces)
    )
    return tokenizer_files.read(tmp_path / "vocab.txt", settings, not TOKENIZERS[style].learned)


def answers(tokenizer, texts):
    found = tokenizer.encode(texts)
    return [ids.tolist() for ids in found.ids], found.truncated.tolist(), tokenizer.offsets(texts)


def test_a_run_keeps_its_ids_and_offsets(vocabulary):
    ours, oracle = build_tokenizer(vocabulary, 120), build_served_tokenizer(vocabulary, 120)
    rng, common = random.Random(1), [*PLAIN, *"ab  " * 60]
    plain = [f"a{c}b {c}{c} [SEP]" for c in PLAIN] + ["", " " * 4000 + "a", "a" * 99]
    plain += ["".join(rng.choices(common, k=rng.randrange(200))) for _ in range(500)]
    assert answers(Tokenizer(vocabulary, 120), plain) == answers(oracle, plain)
    for text in (*ODD, "a" * 101, "ab " + "ab" * 70):
        assert answers(ours, [text]) == answers(oracle, [text])


def test_an_onnx_export_has_its_ids_beyond_the_plain_characters_too(vocabulary):
    ours, oracle = (
        Tokenizer(format_1.portable(vocabulary), 40),
        build_served_tokenizer(vocabulary, 40),
    )
    assert answers(ours, ODD)[0] == answers(oracle, ODD)[0]
