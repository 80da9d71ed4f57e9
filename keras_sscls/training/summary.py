"""The last files of a training: the scores and the report."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from keras_sscls.core import console, interrupts
from keras_sscls.core.errors import first_line
from keras_sscls.evaluation import deletion, report
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.runs.run import METRICS, REPORT, write_json
from keras_sscls.training.inputs.examples import Examples


def with_mistakes(engine: KerasEngine, split: report.Split) -> report.Split:
    """Before a refit, which will have learned these texts."""
    with _not_fatal():
        return replace(split, mistakes=report.find_mistakes(engine, split))
    return replace(split, mistakes={})


def summarize(
    engine: KerasEngine,
    train: Examples,
    on_dev: report.Split | None,
    test: Examples | None,
    facts: dict[str, Any],
    warnings: Sequence[str],
) -> None:
    """Write the manifest, `metrics.json` with its `facts`, and then the report."""
    run = engine.run = engine.run.noting(attention_beats_random=None)
    run.write_manifest()

    def scored(name: str, examples: Examples) -> report.Split:
        outputs = examples.decoder()(run.temperature)
        return report.Split(name, examples.documents, outputs, examples.scores(outputs))

    on_test = None if test is None else scored("test data", test)
    metrics = facts | {
        "temperature": run.temperature,
        "note": _note(on_dev is not None, facts["refit"]),
        "attention_test": None,
        "explanation_test": {},
        "baselines": run.manifest.baselines,
        "dev": on_dev and on_dev.scores,
        "test": on_test and on_test.scores,
    }
    write_json(run.folder / METRICS, metrics)
    if not run.config.report:
        return
    with _not_fatal():
        console.note("writing the report")
        findings = report.examine(engine, on_test or on_dev or scored("training data", train))
        found = deletion.attention_test(findings.tests)
        metrics |= {"attention_test": found, "explanation_test": findings.tests}
        write_json(run.folder / METRICS, metrics)
        if found:
            engine.run = run.noting(attention_beats_random=found["beats_random"])
            engine.run.write_manifest()
        others = {on_dev.name: on_dev.scores} if on_dev else {}
        report.write(run.folder / REPORT, run, findings, warnings, others)


def _note(has_dev: bool, refit: bool) -> str:
    if not has_dev:
        return "There is no dev data, so the last epoch is kept and confidence is not calibrated."
    if refit:
        return "The dev scores are those of the model before it was trained again on all the data."
    return "The dev scores come from the data used for tuning, so they run high."


@contextmanager
def _not_fatal() -> Iterator[None]:
    try:
        with interrupts.unwrapped():
            yield
    except Exception as error:  # whatever it is, it must not cost the model
        console.warn(
            f"the report failed ({first_line(error)}), and the model is saved without it; "
            "`sscls evaluate RUN --data FILE --report FILE.html` writes one"
        )
