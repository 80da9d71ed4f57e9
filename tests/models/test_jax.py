import os
import subprocess
import sys

import pytest
from numpy.testing import assert_allclose

import keras_sscls as sscls
from tests import support

JAX = {"KERAS_BACKEND": "jax"}


def pass_on_jax(*tests):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests],
        cwd=support.ROOT,
        env=os.environ | JAX,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
def test_the_train_step_and_layers_on_jax():
    files = ("models/test_train_step", "models/test_sdla", "inference/test_int8", "test_losses")
    pass_on_jax("tests/layers", *(f"tests/{name}.py" for name in files))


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
