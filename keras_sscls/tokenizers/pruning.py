"""A large vocabulary, cut down to the pieces that some texts' language needs."""

import json
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from keras_sscls.registry.tokenizers import TOKENIZERS
from keras_sscls.tokenizers.vocabulary import Vocabulary, to_json


def pruned(
    vocabulary: Vocabulary, size: int, ids: Sequence[np.ndarray], min_texts: int
) -> Vocabulary:
    """About `size` pieces, in their old order. `ids` are those of the texts.

    First come the pieces that `min_texts` of them have, then the commonest others of their scripts.
    So what is kept does not show a rare word.
    """
    definition, pieces = json.loads(vocabulary.definition), vocabulary.pieces
    model = definition["model"] = dict(vocabulary.model)
    merges = [
        each.split(" ") if isinstance(each, str) else each for each in model.get("merges", ())
    ]
    prefix = model.get("continuing_subword_prefix") or ""
    merged = [first + second.removeprefix(prefix) for first, second in merges]
    parents = dict(zip(merged[::-1], merges[::-1], strict=True))  # the first merge that makes each
    old_ids, kept = {piece: index for index, piece in enumerate(pieces)}, set[int]()

    def keep(piece: str) -> None:
        if old_ids[piece] not in kept:
            kept.add(old_ids[piece])
            for parent in parents.get(piece, ()):
                keep(parent)

    special = [each["id"] for each in definition.get("added_tokens") or ()]
    special += [each for each in [vocabulary.unknown_id] if each is not None]
    unmerged = [old_ids[piece] for piece in pieces if merges and piece not in parents]
    for index in (*special, *unmerged):
        keep(pieces[index])
    for index in _ranked(vocabulary, ids, min_texts):
        if len(kept) >= size:
            break
        keep(pieces[index])

    order = sorted(kept)
    new_ids = {pieces[old]: new for new, old in enumerate(order)}
    if isinstance(model["vocab"], list):  # Unigram's, to which the added tokens are appended
        model["vocab"] = [model["vocab"][old] for old in order if old < len(model["vocab"])]
        model["unk_id"] = order.index(model["unk_id"])
    else:
        model["vocab"] = {piece: new for piece, new in new_ids.items() if piece in model["vocab"]}
    if merges:
        whole = (
            all(map(new_ids.__contains__, (*p, m))) for p, m in zip(merges, merged, strict=True)
        )
        model["merges"] = [pair for pair, is_whole in zip(merges, whole, strict=True) if is_whole]
    for each in definition.get("added_tokens") or ():
        each["id"] = order.index(each["id"])
    least = vocabulary.min_texts if TOKENIZERS[vocabulary.style].learned else min_texts
    return Vocabulary(to_json(definition), "pruned", least)


def _ranked(vocabulary: Vocabulary, ids: Sequence[np.ndarray], min_texts: int) -> list[int]:
    distinct = {own.tobytes(): own for own in ids}.values()
    texts = np.bincount(
        np.concatenate(list(map(np.unique, distinct))), None, len(vocabulary.pieces)
    )
    scripts = [frozenset(filter(None, map(_script, each))) for each in vocabulary.spellings]
    uses: Counter[str] = Counter()
    for index in np.flatnonzero(texts):
        uses.update(dict.fromkeys(scripts[index], texts[index]))
    in_use = {name for name, count in uses.items() if count >= max(min_texts, uses.total() / 1000)}
    listed: Any = vocabulary.model["vocab"]
    # Unigram states each piece's log-probability. The other models list the commonest first.
    costs = [-score for _, score in listed] if isinstance(listed, list) else []

    def rank(index: int) -> tuple[bool, bool, float]:
        is_long = len(vocabulary.spellings[index].strip()) > 1
        return texts[index] < min_texts, is_long, costs[index] if index < len(costs) else index

    wanted = (i for i, own in enumerate(scripts) if own <= in_use or texts[i] >= min_texts)
    return sorted(wanted, key=rank)


@cache
def _script(character: str) -> str:
    """Such as LATIN, THAI or CJK. What is no letter has none."""
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""
