"""The two ways to a model: in this process, and in TF Serving."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from keras_sscls.core import console, forks, startup
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.settings import Config
from keras_sscls.data import readers
from keras_sscls.inference.engines.engine import LocalEngine
from keras_sscls.inference.predictor import Predictor
from keras_sscls.registry.engines import BATCH_SIZE, KERAS, ONNX, TIMEOUT, choose_engine
from keras_sscls.registry.formats import export_format
from keras_sscls.runs import versions
from keras_sscls.runs.exports import Export, open_model
from keras_sscls.runs.graphs import NoGraphError
from keras_sscls.runs.manifest import TEMPERATURES
from keras_sscls.runs.run import Run
from keras_sscls.tokenizers.tokenizer import Tokenizer


def load(run: str | Path, *, precision: str = "auto") -> "Classifier":
    """Load a run folder or an ONNX export. `precision` is auto, float32, bfloat16 or int8."""
    return load_run(open_model(Path(run)), precision)


def load_run(source: Run | Export, precision: str) -> "Classifier":
    kind = choose_engine(precision)
    if isinstance(source, Export):
        if precision not in ONNX.precisions:
            raise SsclsError(f"{precision} needs Keras. {source.lack}")
        kind = ONNX
    try:
        return Classifier(kind.load()(source, precision))
    except NoGraphError as error:
        try:
            engine = KERAS.load()
        except SsclsError as missing:
            way_out = "Or export it with --format onnx, on a machine that has the full install."
            raise SsclsError(f"{error}, so {missing}\n{way_out}") from error
        if precision not in KERAS.precisions:
            console.warn(f"{error}, so it runs in float32 and not in {precision}")
            precision = "float32"
    return Classifier(engine(source, precision))


class Classifier(Predictor):
    """A trained run, or an ONNX export. `sscls.train` and `sscls.load` make one.

    Any thread may call it.
    """

    engine: LocalEngine

    @property
    def model(self) -> Any:
        """The Keras model. From now on it is what predicts, so changes to its weights count."""
        with forks.one_at_a_time():
            self.engine = self.engine.in_keras()
        return self.engine.model

    @property
    def tokenizer(self) -> Tokenizer:
        """Its `encode(texts).ids` are the model's token ids."""
        return self.engine.tokenizer

    @property
    def folder(self) -> Path:
        """The run folder, or the export's version."""
        return self.engine.source.folder

    @property
    def config(self) -> Config:
        """The run's settings."""
        return self.engine.run.config

    @property
    def temperature(self) -> float:
        """What divides the model's scores. One that you set holds for an export too."""
        return self.engine.source.temperature

    @temperature.setter
    def temperature(self, value: float) -> None:
        least, most = TEMPERATURES
        if not least <= value <= most:
            raise SsclsError(f"the temperature is {value!r}. Give one from {least} to {most}.")
        self.engine.run = self.engine.run.noting(temperature=float(value))

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """The run's `metrics.json`: its scores on `dev` and `test`, among others."""
        return self.engine.run.metrics()

    @cached_property
    def history(self) -> list[dict[str, float]]:
        """The run's `history.csv`: a row an epoch."""
        return self.engine.run.history()

    def evaluate(
        self,
        data: readers.Data,
        *,
        off_topic: readers.Data | None = None,
        report: str | Path | None = None,
        name: str | None = None,
        **read_options: Any,
    ) -> dict[str, Any]:
        """Score the model on labelled data. A built-in dataset's name means its test split.

        Args:
            data: What `sscls.train` takes as `data`.
            off_topic: Texts that no label fits, to score `novelty` on. They need no labels.
            report: An HTML file to write, like the run's own `report.html`.
            name: What that report calls the data.
            **read_options: The flags of a command that reads a file, such as `text_column`.

        Returns:
            The fields of `sscls evaluate --json`.
        """
        from keras_sscls.evaluation.evaluate import score_run

        return score_run(self.engine, data, read_options, off_topic, report, name).scores

    def export(
        self, out: str | Path | None = None, *, format: str = "savedmodel", quiet: bool = False
    ) -> Path:
        """Verify the model in float32, and publish it as the next version in `out`.

        Args:
            out: The folder of its versions. By default `savedmodels/MODEL-DATA`, or that in
                `onnxmodels`.
            format: `savedmodel` for TF Serving, or `onnx`.
            quiet: Show warnings only, and not the changed labels and the commands that serve it.

        Returns:
            The new version's folder.

        Raises:
            SsclsError: If the parity check fails or the disk is full. Nothing is then published.
        """
        kind = export_format(format)
        out = versions.choose_out(out, self.config, kind)
        startup.import_tensorflow()
        from keras_sscls.export.publish import publish

        return publish(self.engine, out, kind, quiet)


class Client(Predictor):
    """Labels text through TF Serving's REST API, as `Classifier` does in this process.

    Args:
        url: `http://HOST:8501/v1/models/NAME`, with `/versions/N` or `/labels/L` if you like.
        timeout: How many seconds the server may stay silent in a request.
        batch_size: The most texts or documents in a request.
        headers: HTTP headers for each request, such as a proxy's `Authorization`.

    Example:

    ```python
    client = sscls.Client("http://localhost:8501/v1/models/darlm-trec")
    client.predict(["Who painted the Night Watch?"])[0].label
    ```
    """

    url: str

    def __init__(
        self,
        url: str,
        *,
        timeout: float = TIMEOUT,
        batch_size: int = BATCH_SIZE,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        engine = choose_engine("auto", remote=True).load()(url, timeout, batch_size, headers)
        super().__init__(engine)
        self.url, self._close = engine.name, engine.close

    def close(self) -> None:
        """Close the connections that are kept open for the next request."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
