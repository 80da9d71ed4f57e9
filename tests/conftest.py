import os
from pathlib import Path

import pytest
from hypothesis import settings

import keras_sscls as sscls
from keras_sscls.formats import ReadOptions, read
from tests import support

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module")
def reading(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def write_and_read(content, name="data.csv", **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(folder / name, ReadOptions(**options))

    return write_and_read


@pytest.fixture(scope="session")
def topics_csv(tmp_path_factory):
    return support.write_csv(
        tmp_path_factory.mktemp("data") / "topics.csv", support.topic_rows(240)
    )


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return support.write_checkpoint(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def words_training(tmp_path_factory, topics_csv):
    """A DARLM trained by the real command in its own process, and what that printed."""
    home = tmp_path_factory.mktemp("words")
    flags = support.set_flags(support.QUICK)
    done = support.spawn("train", "--data", topics_csv, "--encoder", "words", *flags, cwd=home)
    assert done.returncode == 0, done.stderr
    return home / "runs" / "darlm-topics", done


@pytest.fixture(scope="session")
def words_run(words_training):
    return words_training[0]


@pytest.fixture(scope="session")
def bert_classifier(tmp_path_factory):
    """A DARLM fine-tuned in Python from a checkpoint that is then deleted."""
    home = tmp_path_factory.mktemp("tuned")
    checkpoint = support.write_checkpoint(home / "checkpoint", layers=1)
    classifier = sscls.train(
        support.topic_rows(240),
        test=support.topic_rows(30, seed=1),
        out=home / "run",
        encoder=checkpoint,
        encoder_learning_rate=0.005,
        **support.QUICK,
    )
    for file in checkpoint.iterdir():
        file.unlink()
    return classifier


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("SSCLS_DATA_DIR")
    if not folder or not Path(folder, "trec").is_dir():
        support.missing_data("the real corpora: SSCLS_DATA_DIR does not hold them")
    return Path(folder)


@pytest.fixture(scope="session")
def minilm():
    from keras_sscls.pretrained.checkpoint import find_checkpoint

    try:
        return find_checkpoint("minilm")
    except sscls.SsclsError:
        support.missing_data("MiniLM: it is not in the cache and did not download")
