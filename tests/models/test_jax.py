import os
import subprocess
import sys

import pytest
from numpy.testing import assert_allclose

import keras_sscls as sscls
from tests import support

JAX = {"KERAS_BACKEND": "jax"}


@pytest.mark.slow
def test_the_train_step_and_layers_on_jax():
    tests = [
        *("tests/layers", "tests/test_losses.py", "tests/models/test_train_step.py"),
        "tests/models/test_sdla.py::test_sdla_and_its_loss_are_the_papers_equations",
        "tests/models/test_sdla.py::test_it_fits_and_saves_as_a_keras_model_and_every_weight_moves",
        "tests/inference/test_int8.py::test_a_projection_is_a_product_of_rounded_values",
    ]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests]
    env = os.environ | JAX
    done = subprocess.run(command, cwd=support.ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
def test_a_run_trained_on_jax_predicts_the_same_on_tensorflow(tiny_bert, topics_csv, tmp_path):
    flags = support.set_flags(support.TUNED)
    done = support.spawn(
        "train", "--data", topics_csv, "--encoder", tiny_bert, "--out", tmp_path, *flags, env=JAX
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.splitlines()[0].endswith("backend jax")
    text = "my old hammer is here"
    done = support.spawn("predict", tmp_path, "--text", text, "--precision", "float32", env=JAX)
    [on_jax] = support.json_lines(done.stdout)
    [here] = sscls.load(tmp_path, precision="float32").predict(text)
    assert here.label == "tool"
    assert_allclose(on_jax["confidence"], here.confidence, atol=1e-5)
