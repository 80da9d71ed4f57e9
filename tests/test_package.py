import inspect
import re
import subprocess
import sys
import textwrap

import keras
import numpy as np
import pytest

import keras_sscls as sscls
from tests.support import ROOT

CLASSES = [
    getattr(part, name) for part in (sscls.layers, sscls.models) for name in part.__all__
] + [sscls.encoders.WordsEncoder]


@pytest.mark.slow
@pytest.mark.parametrize("cls", CLASSES)
def test_the_docstrings_example_runs(cls, uncompiled):
    [example] = re.findall(r"```python\n(.*?)```", inspect.getdoc(cls), re.DOTALL)
    exec(textwrap.dedent(example), {"keras": keras, "np": np, "sscls": sscls})


def test_make_says_in_one_line_that_python_is_too_old(tmp_path):
    command = ["make", "-s", "demo", "PYTHON=false", f"VENV={tmp_path}/venv"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode != 0
    assert "Python 3.11 or later" in done.stderr.splitlines()[0]


@pytest.mark.slow
def test_the_installed_package_carries_its_recipes_and_example_data(tmp_path):
    def run(*command):
        env = {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    install = ["install", "--no-deps", "--no-build-isolation", "--target", "site", ROOT]
    assert run(sys.executable, "-m", "pip", *install).returncode == 0
    code = "from keras_sscls import config; print(config.RECIPES, config.recipe_names())"
    recipes = run(sys.executable, "-c", code).stdout
    assert str(tmp_path / "site") in recipes
    assert "paper-trec" in recipes
    code = "from keras_sscls import pages; print(pages.page('Title', 'chart', []))"
    assert "<h1>Title" in run(sys.executable, "-c", code).stdout
    assert "600 records" in run("site/bin/sscls", "data", "inspect", "example-tickets").stdout
