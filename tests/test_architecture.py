import ast
import subprocess
import sys

import pytest

from tests.support import ROOT

PACKAGE = ROOT / "keras_sscls"

# A part imports only from the parts before it.
PLAIN = [
    *[
        "version",
        "errors",
        "limits",
        "printable",
        "console",
        "interrupts",
        "files",
        "spool",
        "machine",
        "config",
        "documents",
        "corpus",
    ],
    *[
        "predictions",
        "text",
        "formats",
        "repeats",
        "selection",
        "census",
        "review",
        "tables",
        "datasets",
        "audit",
    ],
    *[
        "scores",
        "segmentation",
        "views",
        "pages",
        "explanations",
        "plots",
        "vocabulary",
        "pretrained",
    ],
    *["description", "preparation", "streaming", "client", "batches", "storage"],
]
ORDER = [
    *PLAIN,
    *["startup", "tokenizer", "coverage", "hardware"],
    *["layers", "losses", "encoders", "models", "inference"],
    *[
        "export",
        "report",
        "classifier",
        "training",
        "api",
        "experiments",
        "beam",
        "commands",
        "__main__",
        "__init__",
    ],
]
FILES = sorted(PACKAGE.rglob("*.py"))


def part_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imports_of(path):
    """Every module that a file imports, within functions too, as lists of names."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_go_one_way():
    assert {part_of(path) for path in FILES} == set(ORDER)
    backwards = [
        f"{path.relative_to(PACKAGE)} imports {names[1]}"
        for path in FILES
        for names in imports_of(path)
        if names[0] == "keras_sscls" and ORDER.index(names[1]) > ORDER.index(part_of(path))
    ]
    assert backwards == []


@pytest.mark.parametrize(
    ("parts", "banned"),
    [
        (PLAIN, {"keras", "keras_hub", "tensorflow", "tensorflow_text", "jax"}),
        (["layers", "losses", "encoders", "models"], {"tensorflow", "tensorflow_text", "jax"}),
    ],
)
def test_frameworks_stay_in_their_parts(parts, banned):
    files = [path for path in FILES if part_of(path) in parts and path.name != "train_step.py"]
    assert [path for path in files if banned & {names[0] for names in imports_of(path)}] == []


def test_public_names_resolve_and_importing_the_package_is_light():
    code = (
        "import sys, keras_sscls as s; s.train, s.load, s.Prediction;"
        "assert 'tensorflow' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)

    import keras_sscls

    assert all(getattr(keras_sscls, name) for name in keras_sscls.__all__)
