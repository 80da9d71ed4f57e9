"""What follows the last epoch: the temperature, the scores and the report."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from keras_sscls import classifier
from keras_sscls.core import console, interrupts
from keras_sscls.core.documents import Document, labels_of
from keras_sscls.core.errors import first_line
from keras_sscls.evaluation import report
from keras_sscls.evaluation.calibration import fit_temperature
from keras_sscls.evaluation.report import Split
from keras_sscls.models.encoder_model import EncoderModel
from keras_sscls.runs.run import METRICS, REPORT, Run, write_json
from keras_sscls.training.examples import Examples


def summarize(
    run: Run,
    model: EncoderModel,
    dev: Examples,
    test: Examples | None,
    facts: dict[str, Any],
    warnings: Sequence[str],
) -> None:
    """Write the temperature, `metrics.json` with its `facts`, and then the report."""
    labels, results = run.manifest.labels, dev.read()
    prior = run.manifest.start_temperature, run.manifest.small_update
    temperature = fit_temperature(results, labels_of(dev.documents), labels, *prior)
    if len(dev) < report.FEW_FOR_CONFIDENCE:
        console.note(f"confidence is fitted on only {len(dev)} dev sentences, so it is rough")
    run = run.noting(temperature=temperature, attention_beats_random=None)
    run.write_manifest()

    def scored(name: str, documents: Sequence[Document], raw: Any) -> Split:
        found = replace(raw, temperature=temperature)
        return Split(name, documents, found, found.score(labels_of(documents), labels))

    on_dev = scored("dev data", dev.documents, results)
    on_test = None if test is None else scored("test data", test.documents, test.read())
    metrics = facts | {
        "temperature": temperature,
        "note": "The dev scores come from the data used for tuning, so they run high.",
        "attention_test": None,
        "dev": on_dev.scores,
        "test": on_test and on_test.scores,
    }
    write_json(run.folder / METRICS, metrics)
    if not run.config.report:
        return
    try:
        console.note("writing the report")
        with interrupts.unwrapped():
            findings = report.examine(classifier.of_model(run, model), on_test or on_dev)
            if found := findings.attention_test:
                write_json(run.folder / METRICS, metrics | {"attention_test": found})
                run.noting(attention_beats_random=found["beats_random"]).write_manifest()
            report.write(run.folder / REPORT, run, findings, warnings, {on_dev.name: on_dev.scores})
    except Exception as error:  # whatever it is, it must not cost the model
        console.warn(
            f"the report failed ({first_line(error)}), and the model is saved without it; "
            "`sscls evaluate RUN --data FILE --report FILE.html` writes one"
        )
