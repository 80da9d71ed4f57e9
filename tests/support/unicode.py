"""Texts on which two tokenizers are likely to differ."""

import random
import unicodedata
from collections import defaultdict
from functools import cache

AWKWARD = [
    "Die Straße ist 5 µm² groß… ΣΟΦΟΣ σοφός İstanbul ẞ ½ ﬁn ™",
    "Trenn\N{SOFT HYPHEN}strich می\N{ZERO WIDTH NON-JOINER}خواهم cafe\u0301 Ｔｅｘｔ",
    "我的订单在哪里。注文はどこですか 한국어 \u1112\u1161\u11ab मेरा ऑर्डर คำสั่งซื้อ",
    "  isn't   it,\tthey'll\r\nsee \n\n 'the  ' ",
    "\x1b[31mred\x00 a\x7fpear \ufffd 👩‍👩‍👧 🙏🏽 ❤️",
    "a [SEP] b[MASK]c <s>old</s>  <mask> <unk>",
    "!!!!! hahahaha 99999 ..... " + "a" * 101 + " " + "b" * 100,
    "",
    " \N{ZERO WIDTH SPACE}",
]


@cache
def _pools():
    by_category = defaultdict(list)
    for code in (*range(0xD800), *range(0xE000, 0x32400), *range(0xE0000, 0xE0200), 0x10FFFF):
        by_category[unicodedata.category(chr(code))].append(chr(code))
    typed = [list(text) for text in AWKWARD if text] + [" ".join(AWKWARD).split(" ")] * 3
    marks = [mark for mark in by_category["Mn"] if ord(mark) < 0x800]
    return list(by_category.values()) + [*typed, marks] * 3


def random_texts(count, seed=0):
    """Each mixes a few of Unicode's categories, and parts of the awkward texts."""
    rng = random.Random(seed)
    mixes = (rng.sample(_pools(), rng.randint(1, 6)) for _ in range(count))
    return [
        "".join(rng.choice(rng.choice(mix)) for _ in range(rng.randint(0, 24))) for mix in mixes
    ]
