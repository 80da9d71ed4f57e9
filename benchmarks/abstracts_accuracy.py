"""The scores of `pretrained:abstracts`, or of another RUN of its labels, that its card gives.

python benchmarks/abstracts_accuracy.py FILE... [--run RUN] [--dev] [--few N [--seeds 0 1 2]]

The FILEs are those of `abstracts_build.py`. `--dev` reads no test split, for tuning. `--few` also
trains on N abstracts of the dev part, with the defaults, and scores each such run.
"""

import argparse
import itertools
import random
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import abstracts_data
import numpy as np
from sklearn.metrics import f1_score, precision_recall_fscore_support

import keras_sscls as sscls
from keras_sscls.core.documents import Document, labels_of
from keras_sscls.core.predictions import Prediction
from keras_sscls.data import datasets, readers
from keras_sscls.data.datasets.splits import hold_out
from keras_sscls.data.text import pico
from keras_sscls.data.writers.review import SURE, elements_of
from keras_sscls.pretrained.delta import ABSTRACTS

_START, _END = {"BACKGROUND", "OBJECTIVE"}, {"RESULTS", "CONCLUSIONS"}
# The labels of ours that count as each of theirs. `other` is read, but not scored.
MAPPED: dict[str, dict[str, set[str]]] = {
    "csabstruct": {
        "background": {"BACKGROUND"},
        "objective": {"OBJECTIVE"},
        "method": {"METHODS"},
        "result": _END,
    },
    "nicta": {"background": _START, "outcome": _END}
    | {name: {"METHODS"} for name in ("population", "intervention", "study design")},
}
Keep = Callable[[Sequence[str], random.Random], list[bool]]


def _without(dropped: Iterable[str]) -> Keep:
    return lambda labels, _: [label not in dropped for label in labels]


CUTS: dict[str, Keep] = {
    "no BACKGROUND or OBJECTIVE": _without(_START),
    **{f"no {label}": _without({label}) for label in ("METHODS", "RESULTS", "CONCLUSIONS")},
    "half of the sentences": lambda labels, rng: [rng.random() < 0.5 for _ in labels],
}


def predictions(model: sscls.Classifier, documents: Sequence[Document]) -> list[list[Prediction]]:
    """It is given no heading."""
    return model.predict([document.sentences for document in documents])


def accuracy(model: sscls.Classifier, documents: Sequence[Document]) -> float:
    given = [each.label for own in predictions(model, documents) for each in own]
    return float(np.mean(np.array(given) == labels_of(documents)))


def cut(documents: Iterable[Document], keep: Keep) -> list[Document]:
    rng, found = random.Random(0), []
    for document in documents:
        labels = labels_of([document])
        if any(kept := keep(labels, rng)):
            sentences, own = (
                list(itertools.compress(x, kept)) for x in (document.sentences, labels)
            )
            found.append(Document(document.id, sentences, own))
    return found


def print_rates(name: str, truth: Sequence[bool], given: Sequence[bool]) -> None:
    precision, recall, f1, _ = precision_recall_fscore_support(truth, given, average="binary")
    print(f"  {name}: precision {precision:.1%}, recall {recall:.1%}, F1 {f1:.1%} of {sum(truth)}")


def print_marks(found: Sequence[Sequence[Prediction]], right: Sequence[bool | None]) -> None:
    left, wrong = iter(right), {True: list[bool](), False: list[bool]()}
    for own in found:
        has_wrong = False in list(itertools.islice(left, len(own)))
        wrong[min(each.confidence for each in own) < SURE].append(has_wrong)
    print(
        f"  unsure: {len(wrong[True]) / len(found):.0%} of the rows; a sentence is wrong in "
        f"{np.mean(wrong[True]):.0%} of those, and in {np.mean(wrong[False]):.0%} of the others"
    )


def print_own(model: sscls.Classifier, documents: Sequence[Document]) -> None:
    found, truth = predictions(model, documents), labels_of(documents)
    flat = list(itertools.chain(*found))
    given = [each.label for each in flat]
    right = [one == other for one, other in zip(truth, given, strict=True)]
    print(f"held out: accuracy {np.mean(right):.1%}")
    f1 = f1_score(truth, given, labels=model.labels, average=None)
    print("  F1: " + ", ".join(f"{x} {own:.1%}" for x, own in zip(model.labels, f1, strict=True)))
    print_marks(found, right)
    if model.description.pico:
        print_elements(documents, found)
    for name, keep in CUTS.items():
        print(f"  {name}: {accuracy(model, cut(documents, keep)):.1%}", flush=True)


def print_elements(documents: Sequence[Document], found: Sequence[Sequence[Prediction]]) -> None:
    """Over all the sentences of the abstracts that have a heading for the element."""
    for element in pico.ELEMENTS:
        truth, given = list[bool](), list[bool]()
        for document, own in zip(documents, found, strict=True):
            stated = [pico.stated_by(heading) == element for heading in document.headings or ()]
            if any(stated):
                truth += stated
                given += [element in elements_of(each, None, each.given) for each in own]
        print_rates(element, truth, given)


def print_mapped(
    model: sscls.Classifier, name: str, split: str, ours: Mapping[str, set[str]]
) -> None:
    documents = datasets.read(name, readers.ReadOptions(), split).documents
    found, truth = predictions(model, documents), labels_of(documents)
    pairs = list(zip(truth, itertools.chain(*found), strict=True))
    right = [each.label in ours[true] if true in ours else None for true, each in pairs]
    scored = [each for each in right if each is not None]
    print(f"{name}, {split}: {np.mean(scored):.1%} of {len(scored):,} sentences whose labels map")
    print_marks(found, right)
    for element in model.description.pico:
        if element.lower() in ours and ours[element.lower()] == {pico.SECTION}:
            given = [element in elements_of(each, None, each.given) for _, each in pairs]
            print_rates(element, [true == element.lower() for true in truth], given)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--run", default=ABSTRACTS)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--few", type=int)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    given = parser.parse_args()
    model = sscls.load(given.run)
    with tempfile.TemporaryDirectory() as scratch:
        train, test = abstracts_data.split(given.files, Path(scratch))
        _, dev = hold_out(train, model.config.dev_fraction)
        print_own(model, dev if given.dev else test)
        for name, ours in MAPPED.items():
            print_mapped(model, name, "dev" if given.dev else "test", ours)
        for seed in given.seeds if given.few else ():
            few = random.Random(seed).sample(dev, given.few)
            data = abstracts_data.write(few, Path(scratch, "few.jsonl"))
            own = sscls.train(
                data, out=Path(scratch, str(seed)), seed=seed, report=False, quiet=True
            )
            others = [each for each in dev if each not in few] if given.dev else test
            print(f"trained on {given.few}, seed {seed}: {accuracy(own, others):.1%}", flush=True)


if __name__ == "__main__":
    main()
