"""What follows the last epoch: the temperature, the scores and the report."""

from collections.abc import Sequence
from typing import Any

from keras_sscls.core import console, interrupts
from keras_sscls.core.documents import labels_of
from keras_sscls.core.errors import first_line
from keras_sscls.evaluation import report
from keras_sscls.evaluation.calibration import fit_temperature
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.runs.run import METRICS, REPORT, write_json
from keras_sscls.tasks.task import Outputs
from keras_sscls.training.examples import Examples


def summarize(
    engine: KerasEngine,
    dev: Examples,
    test: Examples | None,
    facts: dict[str, Any],
    warnings: Sequence[str],
) -> None:
    """Write the temperature, `metrics.json` with its `facts`, and then the report."""
    run, dev_at = engine.run, dev.decoder()
    prior = run.manifest.start_temperature, run.manifest.small_update
    temperature = fit_temperature(dev_at, labels_of(dev.documents), run.manifest.labels, *prior)
    if len(dev) < report.FEW_FOR_CONFIDENCE:
        console.note(f"confidence is fitted on only {len(dev)} dev sentences, so it is rough")
    run = engine.run = run.noting(temperature=temperature, attention_beats_random=None)
    run.write_manifest()

    def scored(name: str, examples: Examples, outputs: Outputs) -> report.Split:
        return report.Split(name, examples.documents, outputs, examples.scores(outputs))

    on_dev = scored("dev data", dev, dev_at(temperature))
    on_test = None if test is None else scored("test data", test, test.decoder()(temperature))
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
            findings = report.examine(engine, on_test or on_dev)
            if found := findings.attention_test:
                write_json(run.folder / METRICS, metrics | {"attention_test": found})
                engine.run = run.noting(attention_beats_random=found["beats_random"])
                engine.run.write_manifest()
            report.write(run.folder / REPORT, run, findings, warnings, {on_dev.name: on_dev.scores})
    except Exception as error:  # whatever it is, it must not cost the model
        console.warn(
            f"the report failed ({first_line(error)}), and the model is saved without it; "
            "`sscls evaluate RUN --data FILE --report FILE.html` writes one"
        )
