import numpy as np
import pytest

from keras_sscls.runs.config import Parts
from keras_sscls.runs.recipes import read_recipe, recipe_names
from keras_sscls.training.loop.optimizer import count_epochs, fit_batch_size, learning_rate
from keras_sscls.training.setup.settings import configure


def test_small_data_gets_more_epochs():
    config = configure({}, {"min_steps": 600, "batch_size": 32})
    assert [count_epochs(config, size, 32, 2) for size in (300, 2000, 50_000)] == [20, 10, 2]
    assert count_epochs(configure({}, {"model": "sdla"}), 50_000, 4, 5) == 3
    assert count_epochs(configure({}, {"max_epochs": 40, "probe": False}), 300, 32, 2) == 40


def test_few_rows_a_label_get_more_epochs_from_a_probe():
    sizes = (1500, 15_000, 150_000, 1_500_000)
    assert [count_epochs(configure({}, {}), size, 32, 150) for size in sizes] == [6, 4, 2, 2]
    assert [count_epochs(configure({}, {}), size, 32, 2) for size in (20, 80, 200)] == [6, 10, 20]
    assert count_epochs(configure({}, {"probe": False}), 15_000, 32, 150) == 2


@pytest.mark.parametrize("recipe", [name for name in recipe_names() if name.startswith("paper-")])
def test_the_papers_recipes_have_none_of_it_over_any_encoder(recipe):
    config = configure(read_recipe(recipe), {"encoder": "minilm"})
    assert not Parts.of(config).probes(config)
    assert (config.refit_rows, config.ample_rows) == (0, None)


def test_long_texts_get_smaller_batches_and_fewer_epochs():
    config = configure({}, {"probe": False})
    assert [fit_batch_size(config, mean) for mean in (0, 13, 50, 100, 4000)] == [32, 32, 32, 16, 1]
    assert count_epochs(config, 5400, fit_batch_size(config, 100), 6) == 2
    assert count_epochs(config, 4900, fit_batch_size(config, 13), 6) == 4  # TREC
    assert fit_batch_size(configure(read_recipe("paper-sst5"), {}), 100) == 32


def test_the_rate_warms_up_and_decays():
    config = configure({}, {"learning_rate": 1.0, "warmup": 0.1})
    rates = [learning_rate(config, step, 100) for step in (0, 9, 55, 100)]
    assert rates == pytest.approx([0.1, 1, 0.5, 0])


def test_the_papers_rate_decays_after_each_epoch():
    config = configure(read_recipe("paper-nicta"), {"epochs": 3})
    rates = [learning_rate(config, step, 30) for step in (0, 9, 10, 29)]
    assert rates == pytest.approx(3e-3 * 0.99 ** np.array([0, 0, 1, 2]))
