"""The settings of a run. `configs/default.yaml` gives each one's meaning and default."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic
import yaml
from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from keras_sscls.errors import SsclsError, first_line, suggestion

_PACKAGE = Path(__file__).parent
# A wheel carries the recipes inside the package; a checkout keeps them beside it.
RECIPES = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def _listed(value: object) -> object:
    if isinstance(value, tuple):
        return list(value)
    return [value] if isinstance(value, str | int) else value


def _named_by_text(value: object) -> object:
    return {str(key): each for key, each in value.items()} if isinstance(value, Mapping) else value


class _Loader(yaml.SafeLoader):
    """Plain YAML whose keys stay as typed, since `007` and `no` may be labels.

    A key that repeats is refused, where PyYAML would drop its first value.
    """

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"{key.value!r} stands twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        self.flatten_mapping(node)
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                key.tag = self.DEFAULT_SCALAR_TAG
        return super().construct_mapping(node, deep)


Names = Annotated[list[str], BeforeValidator(_listed)]
Fraction = Annotated[float, Field(ge=0, lt=1)]
ClassWeight = Annotated[
    Literal["balanced"] | dict[str, PositiveFloat] | None, BeforeValidator(_named_by_text)
]

# The settings that name a file or folder, and those that only say how to read the data.
PLACES = ("data", "dev", "test", "encoder", "vectors", "init", "headings")
OUTPUTS = ("report", "tensorboard")  # these change what is written, and not the model
READING = (
    "format",
    "encoding",
    "sheet",
    "text_column",
    "label_column",
    "id_column",
    "several_labels",
    "headings",
)


class Config(pydantic.BaseModel):
    """Every setting of a run, checked."""

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    data: Names
    dev: str | None
    test: str | None
    dev_fraction: Annotated[float, Field(gt=0, lt=1)]
    format: str | None
    encoding: str | None
    sheet: str | None
    text_column: Names
    label_column: str | None
    id_column: str | None
    several_labels: Literal["first", "join", "skip"] | None
    headings: str | None

    encoder: str
    vectors: str | None
    freeze: bool
    freeze_tables: bool
    freeze_blocks: Fraction
    encoder_depth: Annotated[float, Field(gt=0, le=1)]
    max_tokens: Annotated[int, Field(ge=3, le=4096)]
    encoder_dropout: Fraction
    token_dropout: Fraction
    vocabulary_size: PositiveInt
    embedding_size: PositiveInt
    lowercase: bool
    positions: bool
    pair_buckets: NonNegativeInt
    teacher_copies: NonNegativeInt

    model: Literal["darlm", "arlm", "pooled", "sdla"] | None
    windows: Annotated[list[PositiveInt], BeforeValidator(_listed), Field(min_length=1)]
    filters: PositiveInt
    batch_norm: bool
    units: PositiveInt
    dropout: Fraction
    init_range: PositiveFloat | None
    beta_a: PositiveFloat
    beta_b: PositiveFloat
    entropy_weight: float
    discriminator_weight: NonNegativeFloat
    detach: bool
    connected: bool
    hops: PositiveInt
    hop_pooling: Literal["last", "avg"]
    pooling: Literal["cls", "mean"]
    local_attention: bool
    window_form: Literal["log", "product"]
    project_values: bool
    attention_weight: NonNegativeFloat
    span_weight: NonNegativeFloat
    sentence_norm: bool
    sentence_places: bool
    shortcut: bool
    document_window: Annotated[int, Field(ge=2, le=512)]

    init: str | None
    class_weight: ClassWeight
    epochs: PositiveInt | None
    min_steps: PositiveInt
    min_epochs: PositiveInt
    max_epochs: PositiveInt
    stop_on: Literal["accuracy", "macro_f1"]
    patience: PositiveInt | None
    dev_margin: Fraction
    batch_size: PositiveInt
    batch_tokens: PositiveInt | None
    optimizer: Literal["adamw", "rmsprop"]
    learning_rate: PositiveFloat
    encoder_learning_rate: PositiveFloat | None
    schedule: Literal["linear", "constant"]
    warmup: Fraction
    epoch_decay: Annotated[float, Field(gt=0, le=1)]
    weight_decay: NonNegativeFloat
    adversarial: NonNegativeFloat
    clip_norm: PositiveFloat | None
    report: bool
    tensorboard: bool
    seed: Annotated[int, Field(ge=0, lt=2**31)]
    precision: Literal["auto", "float32", "bfloat16"]

    @property
    def run_name(self) -> str:
        """`MODEL-DATA`."""
        stem = Path(self.data[0].removesuffix(".gz")).stem if self.data else "data"
        return f"{self.model}-" + (re.sub(r"[^\w.-]+", "-", stem).strip("-") or "data")

    @property
    def reading(self) -> dict[str, Any]:
        """The settings that say how its files are read."""
        return {key: getattr(self, key) for key in READING}

    @property
    def tunes_transformer(self) -> bool:
        return self.encoder != "words" and not self.freeze

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.model_dump(), sort_keys=False, allow_unicode=True)


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def read_recipe(name: str | Path) -> dict[str, Any]:
    """Read the settings of a built-in recipe or of a YAML file."""
    path = RECIPES / f"{name}.yaml" if name in recipe_names() else Path(name)
    if not path.is_file():
        raise SsclsError(
            f"{name} is neither a YAML file nor a recipe.{suggestion(str(name), recipe_names())}\n"
            f"The recipes are {', '.join(recipe_names())}."
        )
    settings = read_yaml(path)
    _check_keys(settings, f"{path}: ")
    return settings


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        settings = yaml.load(path.read_bytes(), _Loader) or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise SsclsError(
            f"{path}{line}: not valid YAML ({first_line(error)}). Write lines of `key: value`."
        ) from error
    if not isinstance(settings, dict):
        raise SsclsError(f"{path} holds no settings. Write lines of `key: value`.")
    return settings


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Turn `KEY=VALUE` strings into settings. A value is read as YAML."""
    settings = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise SsclsError(f"--set {assignment} has no value. Write --set KEY=VALUE.")
        try:
            settings[key.strip()] = yaml.load(value, _Loader)
        except yaml.YAMLError as error:
            raise SsclsError(
                f"--set {assignment}: cannot read the value. Write a word, a number or [a, list]."
            ) from error
    _check_keys(settings)
    return settings


def overlay(recipe: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Lay a user's settings over a recipe's, dropping those of the recipe that they outdate."""
    _check_keys(given)
    kept = dict(recipe)
    if "data" in given and "data" in kept and _places(given["data"]) != _places(kept["data"]):
        kept.update(dev=None, test=None)
    encoder = given.get("encoder", "words" if given.get("vectors") else None)
    if encoder and "encoder" in kept and (encoder == "words") != (kept["encoder"] == "words"):
        # Rates that suit a random table would ruin a pretrained encoder, and the reverse.
        for key in ("encoder", "vectors", "encoder_dropout", "encoder_learning_rate"):
            kept.pop(key, None)
    merged = kept | dict(given)
    if merged.get("vectors"):
        merged.setdefault("encoder", "words")
    return merged


def resolve(settings: Mapping[str, Any]) -> Config:
    """Complete `settings` with the defaults of their model and encoder, and check the whole."""
    defaults = read_recipe("default")
    if settings.get("model") == "sdla":
        defaults |= read_recipe("sdla")
    if settings.get("encoder") == "words":
        defaults |= read_recipe("words")
        learns_table = settings.get("model") != "sdla" and not settings.get("vectors")
        if learns_table and settings.get("teacher_copies") != 0:
            defaults |= read_recipe("taught")
    try:
        config = Config(**(defaults | dict(settings)))
    except pydantic.ValidationError as error:
        raise _bad_value(error, settings) from error
    _check_together(config)
    return config


def check_max_tokens(config: Config, most: int, name: object) -> None:
    """`name` is what the message calls the encoder that has `most` positions."""
    if config.max_tokens > most:
        raise SsclsError(f"{name} reads at most {most} tokens. Pass --max-tokens {most} or less.")


def _bad_value(error: pydantic.ValidationError, settings: Mapping[str, Any]) -> SsclsError:
    fault = error.errors()[0]
    key = str(fault["loc"][0])
    advice = f"{fault['msg']}." + (" Write a list as [1,2]." if len(fault["loc"]) > 1 else "")
    if key == "class_weight":
        advice = "write null, balanced, or weights above 0 as {bug: 3, praise: 0.5}."
    return SsclsError(f"setting {key}={settings.get(key)!r}: {advice}")


def _check_together(config: Config) -> None:
    if config.min_epochs > config.max_epochs:
        raise SsclsError(
            f"min_epochs ({config.min_epochs}) is above max_epochs ({config.max_epochs}). "
            "Set both, or give --epochs N alone."
        )
    if config.vectors and config.encoder != "words":
        raise SsclsError(f"--vectors starts the `words` encoder. Drop --encoder {config.encoder}.")
    if config.encoder == "words" and config.freeze and not (config.vectors or config.init):
        raise SsclsError("--freeze would keep a random table. Add --vectors, or drop --freeze.")
    if config.encoder == "words" and config.pooling == "cls":
        raise SsclsError("the `words` encoder has no [CLS] token. Use --set pooling=mean.")


def _places(names: object) -> list[Path]:
    listed = _listed(names)
    return [Path(str(name)).resolve() for name in listed] if isinstance(listed, list) else []


def _check_keys(settings: Mapping[Any, Any], where: str = "") -> None:
    for key in settings:
        if key not in Config.model_fields:
            hint = suggestion(str(key), Config.model_fields)
            raise SsclsError(
                f"{where}unknown setting {key!r}.{hint or f' {RECIPES}/default.yaml lists them.'}"
            )
