import ast
import graphlib
import re
import subprocess
import sys

import pytest

from keras_sscls.registry.encoders import ENCODERS
from keras_sscls.registry.models import MODELS
from keras_sscls.registry.tasks import TASKS
from tests.support import ROOT

PACKAGE = ROOT / "keras_sscls"
FILES = sorted(PACKAGE.rglob("*.py"))

# A tier imports only from itself and from those above it.
TIERS = [
    "core data",
    "tasks tokenizers pretrained registry runs plots",
    "layers losses encoders models",
    "inference evaluation",
    "training export labelling",
    "experiments beam commands sklearn __main__ __init__",
]
TIER_OF = {folder: number for number, tier in enumerate(TIERS, 1) for folder in tier.split()}
KERAS_TIER, KERAS_ENGINE = 3, "inference/engines/keras.py"
TENSORFLOW = {"tensorflow", "tensorflow_text", "tensorflow_serving", "jax"}
# These hand their work to a later tier, which they import only when called.
CALLS_DOWN = {
    ("core/explanations.py", "_repr_html_"),
    ("inference/classifier.py", "export"),
    ("inference/conversions.py", "write_graphs"),
}


def name_of(path):
    return path.relative_to(PACKAGE).as_posix()


def tier_of(path):
    return TIER_OF[re.split(r"[/.]", name_of(path))[0]]


def imports_of(node, function=None):
    """Every module that is imported, as a list of names, with the function that does it."""
    if isinstance(node, ast.Import):
        yield from ((alias.name.split("."), function) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert node.level == 0
        yield from (([*node.module.split("."), alias.name], function) for alias in node.names)
    for child in ast.iter_child_nodes(node):
        yield from imports_of(child, node.name if isinstance(node, ast.FunctionDef) else function)


TREES = {path: ast.parse(path.read_text()) for path in FILES}
IMPORTS = [(path, *each) for path, tree in TREES.items() for each in imports_of(tree)]
OURS = [(path, names[1], function) for path, names, function in IMPORTS if names[0] == PACKAGE.name]


def test_imports_keep_to_the_six_tiers():
    assert {re.split(r"[/.]", name_of(path))[0] for path in FILES} == TIER_OF.keys()
    down = {(name_of(p), function) for p, folder, function in OURS if TIER_OF[folder] > tier_of(p)}
    assert down == CALLS_DOWN


def test_prediction_reaches_keras_only_through_its_engine():
    users = {
        name_of(p) for p, folder, _ in OURS if (tier_of(p), TIER_OF[folder]) == (4, KERAS_TIER)
    }
    assert users == {KERAS_ENGINE}


def test_frameworks_stay_in_their_tiers():
    def users(frameworks, *tiers):
        return {
            name_of(p) for p, names, _ in IMPORTS if names[0] in frameworks and tier_of(p) in tiers
        }

    assert users({"keras", "keras_hub", *TENSORFLOW}, 1, 2, 4, 6) == {KERAS_ENGINE}
    in_backend_ops = {"layers/format_1_tokenizers.py", "models/hardware.py", "models/train_step.py"}
    assert users(TENSORFLOW, KERAS_TIER) == in_backend_ops


def test_no_modules_import_each_other():
    needs = {path.relative_to(ROOT).with_suffix("").parts: set() for path in FILES}
    for path, names, function in IMPORTS:
        if path.name != "__init__.py" and (name_of(path), function) not in CALLS_DOWN:
            needs[path.relative_to(ROOT).with_suffix("").parts] |= {tuple(names), tuple(names[:-1])}
    assert ("keras_sscls", "core", "errors") in graphlib.TopologicalSorter(needs).static_order()


def test_no_init_has_logic():
    logic = (ast.FunctionDef, ast.ClassDef, ast.If, ast.For, ast.Try, ast.Lambda)
    inits = [path for path in FILES if path.name == "__init__.py"]
    assert [p for p in inits if any(isinstance(n, logic) for n in ast.walk(TREES[p]))] == []


def test_nothing_compares_a_name_of_a_part():
    names = {*MODELS, *ENCODERS, *TASKS}

    def comparing(tree):
        for node in ast.walk(tree):
            if isinstance(node, ast.Compare) and re.search(
                "model|encoder|task|style", ast.unparse(node)
            ):
                constants = (each for each in ast.walk(node) if isinstance(each, ast.Constant))
                yield from (each.value for each in constants if each.value in names)

    assert list(comparing(ast.parse("config.model in ('sdla', 'x')"))) == ["sdla"]
    assert [(name_of(path), name) for path in FILES for name in comparing(TREES[path])] == []


def test_the_tests_mirror_the_package():
    folders = {
        path.parent.relative_to(ROOT / "tests") for path in ROOT.glob("tests/*/**/test_*.py")
    }
    assert {str(each) for each in folders if not (PACKAGE / each).is_dir()} == {"docs", "release"}


def test_no_test_reaches_for_a_private_name():
    def private(tree):
        for node in ast.walk(tree):
            for field in ("attr", "name", "value", "id"):
                name = getattr(node, field, None)
                if isinstance(name, str) and re.fullmatch(r"([\w.]+\.)?_[A-Za-z]\w*[^\W_]", name):
                    yield node, name.rpartition(".")[2]

    ours = {name for tree in TREES.values() for _, name in private(tree)} - {"_replace", "_asdict"}
    ours.remove("_XlaMustCompile")  # TensorFlow's name for an attribute of a graph
    ours.remove("_type")  # Hugging Face's, for a key of Parquet's metadata
    assert "_built_in" in ours
    reached = [
        (path.name, name)
        for path in ROOT.glob("tests/**/*.py")
        for node, name in private(ast.parse(path.read_text()))
        if name in ours
        and path.name != "test_architecture.py"
        and not isinstance(node, ast.Name | ast.FunctionDef | ast.ClassDef)
        and not ast.unparse(node).startswith("self.")
    ]
    assert reached == []


@pytest.mark.parametrize(
    "names",
    [
        "s.train, s.load, s.Client, s.Prediction, s.plots",
        "s.read('example-tickets')",
        "from keras_sscls.sklearn import TextClassifier; TextClassifier().set_params(units=8)",
    ],
)
def test_the_entry_points_import_no_framework_and_leave_csv_alone(names):
    code = (
        f"import csv, sys; limit = csv.field_size_limit(); import keras_sscls as s; {names};"
        "assert not {'tensorflow', 'keras'} & sys.modules.keys();"
        "assert csv.field_size_limit() == limit"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)
