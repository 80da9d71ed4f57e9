"""What a program may rely on. `CONTRIBUTING.md` says how these pins may change."""

import csv
import json

import pytest

import keras_sscls as sscls
from tests import support
from tests.release import surface
from tests.release.write_runs import HERE
from tests.support import literature, run

RUNS, MODELS = HERE / "format-1", ("darlm", "arlm", "pooled", "sdla")
NEWER = HERE / "format-2"


def test_python():
    surface.assert_pinned("python", surface.python_lines())
    assert (support.ROOT / "keras_sscls" / "py.typed").is_file()


@pytest.mark.slow
def test_beam():
    surface.assert_pinned("beam", surface.beam_lines())


def test_sklearn():
    surface.assert_pinned("sklearn", surface.sklearn_lines())


def test_flags():
    surface.assert_pinned("flags", surface.command_lines())


def test_settings():
    surface.assert_pinned("settings", surface.setting_lines())


def test_output_fields(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    support.write_documents(tmp_path / "labelled.csv", support.topic_documents([4, 7]))
    literature.write(tmp_path / "export.ris", "ris", literature.papers(1))
    support.write_sheet(tmp_path / "sets.csv", support.topic_sets(9, seed=3))

    def fields(command):
        words = [RUNS / word if word in MODELS else word for word in command.split()]
        words = [HERE / word if str(word).startswith(NEWER.name) else word for word in words]
        printed = run(*words).stdout
        if "--out" in words:
            return next(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
        return paths(json.JSONDecoder().raw_decode(printed)[0])

    commands = [
        *(f"predict {model} --text Pear. --attention" for model in ("darlm", "arlm", "sdla")),
        "predict pooled --text Pear.",
        *(f"predict {model} --text Pear. --attribution" for model in ("pooled", "sdla")),
        "predict darlm labelled.csv --top-k 1 --attribution --out out.csv",
        "suggest darlm labelled.csv --count 2 --out out.csv",
        "audit --data labelled.csv --id-column none --encoder words --out out.csv",
        "predict sdla export.ris",
        "predict sdla export.ris --by-document --min-confidence 0.5",
        "predict sdla export.ris --out out.csv",
        "predict darlm labelled.csv --out out.csv",
        *(f"evaluate {model} --data labelled.csv --json" for model in ("darlm", "sdla")),
        "evaluate pooled --data labelled.csv --json --against pooled",
        *(f"data inspect {name} --json" for name in ("labelled.csv", "export.ris")),
        *(f"data convert {name}" for name in ("labelled.csv", "export.ris")),
        "predict format-2/multi-label --text Pear. --attribution",
        "predict format-2/multi-label sets.csv --out out.csv",
        "evaluate format-2/multi-label --data sets.csv --json --off-topic labelled.csv",
        "data inspect sets.csv --json",
        "predict format-2/sdla export.ris",
        "predict format-2/sdla export.ris --by-document",
    ]
    lines = [f"{command}: {field}" for command in commands for field in sorted(fields(command))]
    for model in MODELS:
        outputs = sscls.load(RUNS / model).model.output
        lines += [f"the Keras model of {model}: {name}" for name in sorted(outputs)]
    surface.assert_pinned("fields", lines)


def paths(value, above=""):
    """The keys at every depth. Those that are the data's own labels stand as LABEL."""
    if isinstance(value, list):
        return {path for each in value for path in paths(each, above)}
    found = set()
    for key, each in value.items() if isinstance(value, dict) else ():
        path = above + ("LABEL" if key in (*support.TOPICS, *literature.WORDS) else key)
        found |= {path, *(paths(each, f"{path}.") if key != "against" else ())}
    return found


@pytest.mark.parametrize("released", [RUNS / "darlm", NEWER / "darlm"], ids=["1", "2"])
def test_the_fields_of_a_new_run_folder(words_run, released):
    for name in ("manifest.json", "metrics.json"):
        pinned, written = (json.loads((each / name).read_text()) for each in (released, words_run))
        assert pinned.keys() <= written.keys()
    assert support.history_of(released)[0].keys() <= support.history_of(words_run)[0].keys()
