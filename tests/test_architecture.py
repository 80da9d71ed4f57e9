import ast
import graphlib
import subprocess
import sys

import pytest

from tests.support import ROOT

PACKAGE = ROOT / "keras_sscls"

# A part imports only from the parts before it.
PLAIN = """
    version errors limits system config documents corpus predictions text formats datasets tables
    scores views pages explanations plots pretrained labelling client batches storage
""".split()
FRAMEWORK = """
    tokenizer hardware layers losses encoders models factory inference export report classifier
    training api experiments beam commands __main__ __init__
""".split()
ORDER = PLAIN + FRAMEWORK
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


def test_no_modules_import_each_other_within_a_part():
    modules = {path.relative_to(ROOT).with_suffix("").parts: path for path in FILES}
    needs = {
        name: {tuple(names[:end]) for names in imports_of(path) for end in (-1, None)}
        for name, path in modules.items()
        if name[-1] != "__init__"
    }
    assert ("keras_sscls", "errors") in graphlib.TopologicalSorter(needs).static_order()


def test_the_tests_mirror_the_package():
    folders = {path.parent.name for path in ROOT.glob("tests/*/test_*.py")}
    assert folders - set(ORDER) == {"docs", "release"}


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
