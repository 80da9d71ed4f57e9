"""An experiment as its YAML file states it, and the scores that it may ask for."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import BeforeValidator, Field, PositiveInt

from keras_sscls.core.errors import SsclsError, suggestion
from keras_sscls.core.plain_yaml import read_yaml
from keras_sscls.runs import recipes
from keras_sscls.runs.config import setting_names

FOLDER = recipes.RECIPES / "experiments"
_ALL = "all"

_MAY_BE_EMPTY = BeforeValidator(lambda stated: stated or {})
Settings = Annotated[dict[str, Any], _MAY_BE_EMPTY]
Part = Literal[
    "scores",
    "paired",
    "words",
    "spans",
    "example_labels",
    "example_attention",
    "stability",
    "sweep",
]
Figures = dict[str, float | str]

_SCORES = {
    "accuracy": "accuracy",
    "macro_f1": "macro F1",
    "ece": "calibration error",
    "c1_accuracy": "subnet 1 alone",
    "c2_accuracy": "subnet 2 alone",
    "c2_share": "subnet 2 chosen",
    "discriminator_accuracy": "discriminator",
    "span_precision": "span precision",
    "span_recall": "span recall",
    "span_f1": "span F1",
    "pk": "Pk",
}
_OF_ATTENTION = {
    "attention_overlap": "shared attention",
    "same_word": "same top word",
    "either_accuracy": "either subnet right",
}
_COSTS = {"minutes": "minutes", "gigabytes": "GB"}
_OF_DEV = {f"dev_{key}": f"dev {name}" for key, name in _SCORES.items()}
HEADINGS = _SCORES | _OF_DEV | _OF_ATTENTION | _COSTS


class _Stated(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _check_keys(cls, stated: Any) -> Any:
        for key in stated if isinstance(stated, dict) else ():
            if key not in cls.model_fields:
                advice = suggestion(key, cls.model_fields)
                if key in setting_names() and key != "seed":
                    advice = " Put it under `settings`."
                raise ValueError(f"unknown key {key!r}.{advice}")
        return stated


class CorpusPlan(_Stated):
    """A corpus, as one experiment trains on it.

    Attributes:
        config: The recipe that its runs start from.
        settings: Theirs, over the experiment's.
        variants: The names of those that run on it; `None` for all.
        seeds: How many, if not the experiment's number.
        optional: Whether it runs only when its files are on disk already.
        example: The id of a document in its test split, to show the models' answers on.
        paper, target: By variant, the figures to print beside ours.
    """

    config: str | None = None
    settings: Settings = {}
    variants: list[str] | None = None
    seeds: PositiveInt | None = None
    optional: bool = False
    example: str | None = None
    paper: dict[str, Figures] = {}
    target: dict[str, Figures] = {}


class Experiment(_Stated):
    """Each variant on each corpus, with each seed.

    Attributes:
        name: Its file's, without the ending.
        title, about: What it is.
        differs: How its set-up differs from the paper's.
        minutes: Its rough cost on 2 cores, if it shares no run.
        seeds: How many, counted from 0.
        settings: Those of every run, over its corpus's recipe.
        corpora, variants: By their names in the tables. A variant's settings come last.
        show: The tables and pictures to make.
        scores: The columns of `scores`. The first is what `paired` and `sweep` compare.
    """

    name: str
    title: str
    about: str = ""
    differs: str = ""
    minutes: PositiveInt | None = None
    seeds: PositiveInt = 1
    settings: Settings = {}
    corpora: Annotated[dict[str, Annotated[CorpusPlan, _MAY_BE_EMPTY]], Field(min_length=1)]
    variants: Annotated[dict[str, Settings], Field(min_length=1)]
    show: list[Part] = ["scores"]
    scores: Annotated[list[str], Field(min_length=1)] = ["accuracy", "dev_accuracy"]

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        for name, corpus in self.corpora.items():
            for variant in (*(corpus.variants or ()), *corpus.paper, *corpus.target):
                if variant not in self.variants:
                    raise ValueError(f"{name} names {variant!r}, which is not among the variants")
            if self.shows_example and corpus.example is None:
                raise ValueError(f"{name} needs an `example`: the id of a test document")
        if "paired" in self.show and len(self.variants) < 2:
            raise ValueError("`paired` needs two variants or more")
        stated = (
            self.settings,
            *self.variants.values(),
            *(c.settings for c in self.corpora.values()),
        )
        if any("seed" in settings for settings in stated):
            raise ValueError("no run may set `seed`: give `seeds`, a number")
        return self

    def check_scores(self) -> None:
        names = list(self.scores)
        if not {"words", "spans", "example_labels"} & set(self.show):  # which name their own
            for corpus in self.corpora.values():
                for figures in (*corpus.paper.values(), *corpus.target.values()):
                    names += figures
        for name in names:
            if name not in HEADINGS:
                raise SsclsError(
                    f"{self.name}: unknown score {name!r}.{suggestion(name, HEADINGS)}\n"
                    f"Use {', '.join([*_SCORES, *_OF_ATTENTION, *_COSTS])}, or dev_ and a score."
                )

    @property
    def runs(self) -> int:
        """How many it takes, without the optional corpora."""
        corpora = (corpus for corpus in self.corpora.values() if not corpus.optional)
        return sum(len(self.variants_on(each)) * self.seeds_on(each) for each in corpora)

    def variants_on(self, corpus: CorpusPlan) -> list[str]:
        return corpus.variants or list(self.variants)

    def seeds_on(self, corpus: CorpusPlan) -> int:
        return corpus.seeds or self.seeds

    @property
    def shows_example(self) -> bool:
        return not {"example_labels", "example_attention"}.isdisjoint(self.show)

    @property
    def needs_attention(self) -> bool:
        """Whether its records must hold what each model attends to in the test split."""
        return "words" in self.show or not _OF_ATTENTION.keys().isdisjoint(self.scores)

    @property
    def compares_on_test(self) -> bool:
        compares = not {"paired", "sweep"}.isdisjoint(self.show)
        return compares and self.scores[0] in _SCORES | _OF_ATTENTION

    @property
    def varied(self) -> set[str]:
        """The settings that tell its variants apart."""
        variants = list(self.variants.values())
        keys = {key for settings in variants for key in settings}
        return {k for k in keys if any(each.get(k) != variants[0].get(k) for each in variants)}


def scale_of(name: str) -> int:
    """Shares are shown in percent."""
    return 1 if name in _COSTS else 100


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


def choices() -> list[str]:
    return [*names(), _ALL]


def read_each(asked: Iterable[str]) -> list[Experiment]:
    return [read(each) for name in asked for each in (names() if name == _ALL else [name])]


def read(name: str) -> Experiment:
    """A built-in experiment, or a YAML file."""
    path = FOLDER / f"{name}.yaml" if name in names() else Path(name)
    if not path.is_file():
        raise SsclsError(
            f"{name} is neither a YAML file nor an experiment.{suggestion(name, names())}\n"
            "`sscls reproduce --list` names them."
        )
    try:
        return Experiment.model_validate(read_yaml(path) | {"name": path.stem})
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"{part}: " for part in fault["loc"])
        cause = fault["msg"].removeprefix("Value error, ")
        raise SsclsError(f"{path}: {where}{cause}\nThe files in {FOLDER} are examples.") from error
