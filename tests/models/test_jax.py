import os
import pickle
import subprocess
import sys

import pytest

import keras_sscls as sscls
from tests import support
from tests.support import JAX
from tests.support.exports import assert_same, write_random_run

pytestmark = pytest.mark.slow

TEXTS = ["my old hammer is here", "", "Жук", "a plum"]
EXPLAIN = """
import pickle, sys
import keras_sscls as sscls
from keras_sscls.inference.engines import keras as keras_engine

run, given = pickle.load(sys.stdin.buffer)
classifier = sscls.load(run, precision="float32")
small = classifier.explain(given)
keras_engine.BULK_TOKENS = keras_engine.PACKED_BULK_TOKENS = 0
pickle.dump([small, classifier.explain(given)], sys.stdout.buffer)
"""


def python_on_jax(*args, stdin=None):
    command, env = [sys.executable, *args], os.environ | JAX
    done = subprocess.run(command, input=stdin, cwd=support.ROOT, env=env, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout


def assert_explains_as_on_tensorflow(run, given):
    """Both eagerly, as for a few texts, and compiled, as in bulk."""
    expected = sscls.load(run, precision="float32").explain(given)
    for found in pickle.loads(python_on_jax("-c", EXPLAIN, stdin=pickle.dumps((run, given)))):
        assert_same(found, expected)
    return expected


def test_the_layers_the_train_step_and_the_graph():
    """Under JAX each operation compiles for each shape, so this takes one case of each kind."""
    tests = {
        "layers/test_crf.py": ["the_crf_agrees_with_all_paths_under_any_mask"],
        "layers/test_darlm_layers.py": [
            "batch_normalization_counts_only_real_tokens",
            "nothing_under_the_mask_matters",
        ],
        "models/test_train_step.py": [
            "fit_learns_under_xla_and_tracks_each_term",
            "a_step_follows_the_gradient_and_the_encoder_has_its_own_rate",
            "an_adversarial_step_averages_the_clean_and_the_perturbed_gradient[True]",
            "each_module_is_clipped_on_its_own",
            "a_step_whose_loss_is_not_finite_changes_nothing",
        ],
        "models/test_sdla.py": [
            "sdla_and_its_loss_are_the_papers_equations[mean]",
            "it_fits_and_saves_as_a_keras_model_and_every_weight_moves",
        ],
        "models/test_graph.py": ["each_sentence_is_scored_in_the_oracles_window"],
    }
    chosen = [f"tests/{file}::test_{name}" for file, names in tests.items() for name in names]
    whole = ["tests/test_losses.py", "tests/layers/test_dropout.py"]
    python_on_jax("-m", "pytest", "-q", "-p", "no:cacheprovider", *whole, *chosen)


def test_a_run_trained_on_jax_predicts_the_same_on_tensorflow(topics_csv, tmp_path):
    bert, run = support.write_checkpoint(tmp_path / "bert", layers=1), tmp_path / "run"
    flags = ["--data", topics_csv, "--encoder", bert, "--out", run]
    done = support.spawn("train", *flags, *support.set_flags(support.TUNED), env=JAX)
    assert done.returncode == 0, done.stderr
    assert done.stderr.splitlines()[0].endswith("backend jax")
    assert assert_explains_as_on_tensorflow(run, TEXTS)[0].label == "tool"


def test_documents_get_the_same_answers(tmp_path):
    run = write_random_run(tmp_path, "sdla", "words", document_window=3)
    assert_explains_as_on_tensorflow(run, [TEXTS * 2, [""], TEXTS[:1]])


def test_an_export_passes_its_parity_check(tmp_path):
    """That check compares the engine, on JAX, with the graph that TensorFlow traced."""
    run = write_random_run(tmp_path / "run", "darlm", "bert")
    done = support.spawn("export", run, "--out", "model", env=JAX, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "model" / "1" / "saved_model.pb").exists()
    assert not list((tmp_path / "model").rglob("*.safetensors"))
