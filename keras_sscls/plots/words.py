"""The words that each subnet or hop attends to most, as bars: the DARLM paper's table 3."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import Explanation
from keras_sscls.core.printable import printable
from keras_sscls.plots import colours, wording
from keras_sscls.plots.heatmap import Heatmap, heatmaps_of
from keras_sscls.plots.sheet import MARGIN, Sheet

_ROW, _BAR, _COUNTS = 16, 110, 76  # points


class Word(NamedTuple):
    """It has the top weight in `top_count` texts, of the `text_count` in which it occurs."""

    text: str
    top_count: int
    text_count: int


def most_attended(heatmaps: Sequence[Heatmap], count: int = 15) -> dict[str, list[Word]]:
    """By each row's name. Words are case-folded, and shown in their most frequent spelling."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    tops: defaultdict[str, Counter[str]] = defaultdict(Counter)
    texts: Counter[str] = Counter()
    for heatmap in heatmaps:
        keys = [word.casefold() for word in heatmap.words]
        texts.update(set(keys))
        for key, word in zip(keys, heatmap.words, strict=True):
            spellings[key][word] += 1
        for row in heatmap.rows:
            tops[row.name][keys[np.argmax(row.weights)]] += 1

    def ranked(own: Counter[str]) -> list[Word]:
        words = (Word(spellings[key].most_common(1)[0][0], own[key], texts[key]) for key in own)
        return sorted(words, key=lambda word: (-word.top_count, word.text_count, word.text))[:count]

    return {name: ranked(own) for name, own in tops.items()}


def caption(texts: int) -> str:
    return (
        f"Over {texts:,} texts: in how many a word gets more attention than any other, "
        "of those in which it occurs."
    )


def words_figure(explanations: Sequence[Explanation], count: int = 15) -> Figure:
    """Draw the `count` words that most often get a text's top weight, for each subnet or hop."""
    heatmaps = heatmaps_of(explanations)
    if not heatmaps:
        raise SsclsError("there is no text to plot. Give some sentences.")
    sheet = Sheet(heatmaps[0].doubted)
    sheet.paragraph(caption(len(heatmaps)))
    ranked = most_attended(heatmaps, count)
    most = max(own[0].top_count for own in ranked.values())
    x, top = float(MARGIN), sheet.y
    for name, own in ranked.items():
        shown = [printable(word.text, wording.LONGEST_LABEL) for word in own]
        left = x + max(map(sheet.width, shown)) + 6
        sheet.write(left, top + _ROW / 2, name, bold=True)
        for row, (text, word) in enumerate(zip(shown, own, strict=True), start=1):
            y, length = top + (row + 0.5) * _ROW, _BAR * word.top_count / most
            sheet.write(left - 6, y, text, ha="right")
            sheet.box(left, y - 5, length, 10, fc=colours.LINES[1])
            sheet.note(left + length + 4, y, f"{word.top_count:,} of {word.text_count:,}")
        x = left + _BAR + _COUNTS
    sheet.y += _ROW * (1 + max(map(len, ranked.values())))
    return sheet.finish()
