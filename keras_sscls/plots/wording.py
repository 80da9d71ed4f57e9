"""The phrases that figures, pages and the terminal share. It needs no matplotlib."""

from collections.abc import Iterable, Mapping
from typing import Any

from keras_sscls.core.errors import listing
from keras_sscls.core.printable import printable
from keras_sscls.tasks.scores import are_of_sets

LONGEST_LABEL = 60  # characters

_MOST_LABELS, _NONE = 12, "(none)"
_BASELINES = {"probe": "logistic regression on the frozen encoder", "tf_idf": "TF-IDF SVM"}
CAUTION = (
    "Caution: in its report's test, this model's attention did not do clearly better than "
    "random. Do not read the shading as its reasons: ask for its attribution."
)
ATTENTION, EFFECT = "share of attention", "effect on the log-odds"
CUT = "the model read only this start of the text"
HOW_TO_READ_MAP = "A row of the map is a sentence, and a cell is another's effect on its label."
HOW_TO_READ = "Blue speaks for the label. Orange, and a line under a word, speak against it."


def seen_in_training(scores: Mapping[str, Any]) -> str:
    """What to say beside the scores of `evaluate`, or nothing."""
    if not (seen := scores.get("seen_in_training")):
        return ""
    verdict = "This is no test" if 2 * seen > scores["sentences"] else "These scores run high"
    return f"{verdict}: the model was trained or tuned on {seen:,} of the sentences."


def baselines_on(baselines: Mapping[str, Mapping[str, Any]], split: str) -> dict[str, Any]:
    """The scores of each that has some on `dev`, `test` or `folds`, by what to call it."""
    return {_BASELINES[key]: own[split] for key, own in baselines.items() if split in own}


def rate(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def scale_ends(vmax: float, signed: bool) -> tuple[str, str]:
    return (f"\N{MINUS SIGN}{vmax:.2g}", f"+{vmax:.2g}") if signed else ("0", f"{vmax:.2g}")


def percent(share: float) -> str:
    """Whole percents, but for the last one: a probability is never certain."""
    if share >= 0.9995:
        return ">99.9%"
    return f"{share:.1%}" if share >= 0.99 else f"{share:.0%}"


def answer(label: str | None, probability: float) -> str:
    return f"{name_of(label)} ({percent(probability)})"


def effect_on(label: str | None) -> str:
    return f"for {name_of(label)}"


def joined(names: Iterable[str]) -> str:
    """A set of labels."""
    return listing(names, _MOST_LABELS) or _NONE


def coverage_columns(scores: Mapping[str, Any]) -> dict[str, str]:
    """The keys of its `coverage` rows that say how good the kept labels are, with their names."""
    if are_of_sets(scores):
        return {"precision": "precision of those labels", "recall": "recall"}
    return {"accuracy": "accuracy on those"}


def name_of(label: str | None) -> str:
    """A long label loses its middle, since a taxonomy's labels differ at their ends."""
    shown, half = printable("abstained" if label is None else label or _NONE), LONGEST_LABEL // 2
    return shown if len(shown) <= LONGEST_LABEL else f"{shown[: half - 1]}…{shown[-half:]}"
