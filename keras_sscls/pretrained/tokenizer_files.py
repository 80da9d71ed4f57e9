"""A checkpoint's tokenizer, from whichever files it has, as transformers would read them."""

import base64
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.pretrained.sources import Source
from keras_sscls.tokenizers import charsmap, definitions
from keras_sscls.tokenizers.support import unsupported_part
from keras_sscls.tokenizers.vocabulary import (
    END,
    MASK,
    PAD,
    START,
    UNKNOWN,
    Vocabulary,
    read_pieces,
    to_json,
)

Definition = dict[str, Any]
Settings = Mapping[str, Any]  # of `tokenizer_config.json`

_FAIRSEQ = ["<s>", "<pad>", "</s>", "<unk>"]  # the first ids of RoBERTa, XLM-R and MPNet
_MATCHING = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False}
# Where `tokenizer_config.json` states one of these, it overrides `tokenizer.json`.
_OVERRIDES = {
    "do_lower_case": ("normalizer", "BertNormalizer", "lowercase"),
    "strip_accents": ("normalizer", "BertNormalizer", "strip_accents"),
    "tokenize_chinese_chars": ("normalizer", "BertNormalizer", "handle_chinese_chars"),
    "add_prefix_space": ("pre_tokenizer", "ByteLevel", "add_prefix_space"),
}


def read_vocabulary(source: Source) -> Vocabulary:
    """Refuse one that a served graph could not hold."""
    settings = source.json("tokenizer_config.json")
    try:
        definition = source.json("tokenizer.json") or _from_older_files(source, settings)
        for key, (stage, kind, option) in _OVERRIDES.items():
            if key in settings and (definition.get(stage) or {}).get("type") == kind:
                definition[stage][option] = settings[key]
    except (ValueError, TypeError, LookupError, AttributeError, RuntimeError) as error:
        raise _damaged(source, first_line(error)) from error
    definition |= {"truncation": None, "padding": None}
    found = Vocabulary(to_json(definition), "checkpoint")
    try:
        part = unsupported_part(found)
        ours = {"normalizer": _aligned(found), "post_processor": _template(found, settings)}
    except (SsclsError, RuntimeError) as error:
        raise _damaged(source, first_line(error.__cause__ or error)) from error
    if part:
        raise source.refusal(f"has a tokenizer with {part}, which a served graph cannot hold")
    return Vocabulary(to_json(definition | ours), found.style)


def _damaged(source: Source, cause: str) -> SsclsError:
    return SsclsError(f"the tokenizer of {source.name} cannot be read ({cause}). Fetch it again.")


def _template(found: Vocabulary, settings: Settings) -> Mapping[str, Any] | None:
    """The special tokens alone. RoBERTa's own post-processor would also trim the offsets."""
    if found.special_ids:
        return definitions.template(*found.special_tokens, found.pieces)
    stated = [_token(settings, side) for side in ("cls", "sep")]
    for first, last in (stated, ("<s>", "</s>"), (START, END)):
        ids = [found.library.token_to_id(token or "") for token in (first, last)]
        if None not in ids:
            return definitions.template(ids[:1], ids[1:], found.pieces)
    return None


def _token(settings: Settings, role: str) -> str | None:
    token = settings.get(f"{role}_token")
    token = token.get("content") if isinstance(token, dict) else token
    return token if isinstance(token, str) else None


def _aligned(found: Vocabulary) -> Mapping[str, Any] | None:
    """Its normalizer. `Precompiled` shifts every offset if it drops a text's first character."""
    steps = []
    for step in found.steps("normalizer"):
        table = step.get("precompiled_charsmap")
        rules = charsmap.short_rules(table) if table else {}
        if dropped := [ord(old) for old, new in rules.items() if len(old) == 1 and not new]:
            characters = "".join(rf"\x{{{code:x}}}" for code in dropped)
            steps.append(definitions.replacing(rf"\A[{characters}]+", ""))
        steps.append(step)
    return {"type": "Sequence", "normalizers": steps} if len(steps) > 1 else next(iter(steps), None)


def _from_older_files(source: Source, settings: Settings) -> Definition:
    """Those from before `tokenizer.json`. Other classes of tokenizer have code of their own."""
    readers: dict[str, tuple[str, Callable[[Source, Path], tuple[Definition, list[str]]]]] = {
        "vocab.txt": ("(|Distil|Mobile)Bert|Electra|MPNet", _wordpiece),
        "vocab.json": ("Roberta|GPT2", _byte_level),
        "sentencepiece.bpe.model": ("XLMRoberta", _sentencepiece),
    }
    config = source.json("config.json")
    stated = settings.get("tokenizer_class") or config.get("tokenizer_class")
    if not stated and config.get("model_type") == "camembert":  # its ids have another offset
        stated = "CamembertTokenizer"
    for name, (classes, read) in readers.items():
        is_ours = not stated or re.fullmatch(f"({classes})Tokenizer(Fast)?", stated)
        if is_ours and (path := source.file(name)):
            definition, pieces = read(source, path)
            return definition | {"added_tokens": _added_tokens(source, settings, pieces)}
    if stated and not any(re.match(f"({each})Tokenizer", stated) for each, _ in readers.values()):
        raise source.lacking(f"tokenizer.json, and its {stated} is not supported without one")
    raise source.lacking(f"tokenizer.json, nor any of {', '.join(readers)}")


def _wordpiece(source: Source, path: Path) -> tuple[Definition, list[str]]:
    pieces = read_pieces(path)
    cased = any(piece != piece.lower() for piece in pieces if piece.isascii() and piece.isalpha())
    definition = definitions.bert_definition(pieces, not cased)
    if unknown := _token(source.json("tokenizer_config.json"), "unk"):
        definition["model"]["unk_token"] = unknown
    return definition, pieces


def _byte_level(source: Source, path: Path) -> tuple[Definition, list[str]]:
    from tokenizers.models import BPE

    if not (merges := source.file("merges.txt")):
        raise source.lacking("merges.txt")
    try:
        ids, pairs = BPE.read_file(str(path), str(merges))
    except Exception as error:  # it raises nothing narrower
        raise ValueError(str(error)) from error
    return {
        "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True},
        "model": {"type": "BPE", "vocab": dict(sorted(ids.items())), "merges": pairs},
    }, sorted(ids, key=ids.__getitem__)


def _sentencepiece(source: Source, path: Path) -> tuple[Definition, list[str]]:
    """XLM-R's: four special tokens take the place of the model's first three."""
    import sentencepiece

    model = sentencepiece.SentencePieceProcessor(model_proto=path.read_bytes())
    model.nbest_encode("a", nbest_size=2)  # which fails unless it is a unigram model
    rules = base64.b64encode(charsmap.of_model(path)).decode()
    own = [(model.id_to_piece(i), model.get_score(i)) for i in range(3, model.get_piece_size())]
    scored = [*((piece, 0.0) for piece in _FAIRSEQ), *own, ("<mask>", 0.0)]
    splits = [{"type": "WhitespaceSplit"}, {"type": "Metaspace", "replacement": "▁"}]
    return {
        "normalizer": {"type": "Precompiled", "precompiled_charsmap": rules} if rules else None,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": splits},
        "model": {"type": "Unigram", "unk_id": _FAIRSEQ.index("<unk>"), "vocab": scored},
    }, [piece for piece, _ in scored]


def _added_tokens(source: Source, settings: Settings, pieces: Sequence[str]) -> list[Definition]:
    """Those that are matched in a text as they stand."""
    special = [PAD, UNKNOWN, START, END, MASK]
    if _FAIRSEQ[0] in pieces[: len(_FAIRSEQ)]:  # MPNet has BERT's too, but uses only its [UNK]
        special = [*_FAIRSEQ[:3], UNKNOWN if UNKNOWN in pieces else _FAIRSEQ[3], "<mask>"]
    tokens: dict[int, Definition] = {
        pieces.index(piece): {"content": piece, "special": True}
        for piece in special
        if piece in pieces
    }
    for content, index in source.json("added_tokens.json").items():
        tokens.setdefault(index, {"content": content, "special": False, "normalized": True})
    tokens |= {int(i): token for i, token in settings.get("added_tokens_decoder", {}).items()}
    return [{"id": index, **_MATCHING, **tokens[index]} for index in sorted(tokens)]
