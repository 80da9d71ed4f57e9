"""What a training says of the defaults that follow from a setting."""

import pytest

from keras_sscls.runs.config import in_effect
from keras_sscls.runs.recipes import parse_assignments, read_recipe
from keras_sscls.training.setup.preparing import prepare
from keras_sscls.training.setup.settings import configure, consequences
from tests.support import topic_rows
from tests.support.checkpoints import edit, write_checkpoint


@pytest.mark.parametrize(
    ("recipe", "rest", "key", "value"),
    [
        (None, {"encoder": "words"}, "teacher_copies", 0),
        (None, {"units": 5}, "encoder", "words"),
        (None, {}, "model", "sdla"),
        ("paper-trec", {}, "encoder", "minilm"),
    ],
)
def test_it_names_every_one_in_a_form_that_set_takes(recipe, rest, key, value):
    stated = read_recipe(recipe)
    before, after = configure(stated, rest), configure(stated, rest | {key: value})
    expected = {k: v for k, v in after if k in in_effect(after) - {key} and v != getattr(before, k)}
    lines = consequences(stated, rest | {key: value})
    [line] = [line for line in lines if line.startswith(f"{key}={value} ")]
    named = [word.rstrip(",") for word in line.split()[1:] if "=" in word]
    assert parse_assignments(named) == expected != {}


def test_it_says_nothing_where_nothing_follows(topics_csv, tmp_path):
    job = prepare(None, {"data": str(topics_csv), "encoder": "words", "teacher_copies": 0}, {})
    assert [note.split()[0] for note in job.notes] == ["encoder=words", "teacher_copies=0"]
    (tmp_path / "config.yaml").write_text(job.config.to_yaml())
    assert prepare(tmp_path / "config.yaml", {}, {}).notes == []


@pytest.mark.parametrize(
    ("width", "given", "rate"),
    [(16, {}, 1.5e-4), (768, {}, 5e-5), (768, {"encoder_learning_rate": 1.5e-4}, 1.5e-4)],
)
def test_a_wide_checkpoint_learns_more_slowly_unless_told_otherwise(tmp_path, width, given, rate):
    edit(write_checkpoint(tmp_path) / "config.json", hidden_size=width)
    job = prepare(None, {"encoder": str(tmp_path)} | given, {"data": topic_rows(30)})
    assert job.config.encoder_learning_rate == rate
    assert ("encoder_learning_rate" in " ".join(job.notes)) == (rate == 5e-5)
