import os
import shutil
import sys
from functools import partial, partialmethod
from pathlib import Path

import pytest
from hypothesis import settings

import keras_sscls as sscls
from keras_sscls.core import files
from keras_sscls.data.readers import ReadOptions, read
from tests import support
from tests.support import fake_engine
from tests.support.explained import AWKWARD

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(once):
    """Graphs that older code converted are not read, and none is left. Downloads are kept."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    kept = {"HF_HOME": "huggingface", "MPLCONFIGDIR": "matplotlib", "PIP_CACHE_DIR": "pip"}
    with pytest.MonkeyPatch.context() as patch:
        for name in kept.keys() - os.environ.keys():
            patch.setenv(name, str(usual / kept[name]))
        patch.setenv("XDG_CACHE_HOME", str(once("cache", lambda home: None)))
        yield


@pytest.fixture(scope="session", autouse=True)
def xla_as_in_a_training():
    """XLA reads its flags once. Without ours, its last digits differ from a new process's."""
    if "tensorflow" in sys.modules:
        from keras_sscls.models import hardware

        hardware.detect("auto")


@pytest.fixture(scope="module")
def reading(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def write_and_read(content, name="data.csv", **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(folder / name, ReadOptions(**options))

    return write_and_read


@pytest.fixture
def uncompiled(monkeypatch):
    """For a training of a few steps, which would spend nearly all of its time compiling."""
    from keras_sscls.models.train_step import LossTermModel

    eager = partialmethod(LossTermModel.compile, run_eagerly=True, jit_compile=False)
    monkeypatch.setattr(LossTermModel, "compile", eager)


@pytest.fixture
def unconverted(monkeypatch):
    """For a test of training or of Keras. Its runs get no ONNX graph, which takes seconds."""
    from keras_sscls.inference import conversions
    from keras_sscls.runs.graphs import NoGraphError

    def graphs_of(run):
        raise NoGraphError("this test has no graphs")

    monkeypatch.setattr(conversions, "write_graphs", lambda run, folder: None)
    monkeypatch.setattr(conversions, "graphs_of", graphs_of)


@pytest.fixture
def write_fake_run(tmp_path_factory):
    """Gives a new run folder. In this test, the fake engine is what opens any."""
    with fake_engine.installed():
        yield lambda *args, **manifest: fake_engine.write_run(
            tmp_path_factory.mktemp("run"), *args, **manifest
        )


@pytest.fixture
def fake_run(write_fake_run):
    """A DARLM of the topics."""
    return write_fake_run()


@pytest.fixture
def fake_documents_run(write_fake_run):
    """An SDLA of the topics."""
    return write_fake_run("sdla")


@pytest.fixture(scope="session")
def topics_csv(tmp_path_factory):
    return support.write_csv(
        tmp_path_factory.mktemp("data") / "topics.csv", support.topic_rows(240)
    )


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return support.write_checkpoint(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Gives a named folder that `fill` has filled, in whichever worker came first."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def folder_of(name, fill):
        home, filled = base / name, base / f"{name}.filled"
        with files.locked(_made(base / f"{name}.lock")):
            if not filled.exists():
                fill(_made(home))
                filled.touch()
        return home

    return folder_of


def _made(folder):
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def words_run(once, topics_csv):
    """A DARLM trained by the real command in its own process. Above `runs` is what that printed."""

    def train(home):
        flags = support.set_flags(support.QUICK)
        done = support.spawn("train", "--data", topics_csv, "--encoder", "words", *flags, cwd=home)
        assert done.returncode == 0, done.stderr
        (home / "stdout").write_text(done.stdout)
        (home / "stderr").write_text(done.stderr)

    return once("words", train) / "runs" / "darlm-topics"


@pytest.fixture(scope="session")
def bert_classifier(once):
    """A DARLM fine-tuned in Python from a checkpoint that is then deleted."""

    def train(home):
        bert = support.write_checkpoint(home / "checkpoint", layers=1)
        rows, test = support.topic_rows(240), support.topic_rows(30, seed=1)
        sscls.train(rows, test=test, out=home / "run", encoder=bert, **support.TUNED)
        shutil.rmtree(bert)

    return sscls.load(once("tuned", train) / "run", precision="float32")


def train_awkwardly(home, write, splits, **settings):
    """With a report. Each split has (text, label) or (sentences, labels) pairs of the topics."""
    names = dict(zip(support.TOPICS, AWKWARD, strict=True))

    def renamed(labels):
        return names[labels] if isinstance(labels, str) else [names[label] for label in labels]

    paths = {
        name: write(home / f"{name}.csv", [(text, renamed(labels)) for text, labels in pairs])
        for name, pairs in splits.items()
    }
    settings = support.QUICK | {"encoder": "words", "report": True} | settings
    sscls.train(paths.pop("train"), **paths, out=home / "my run", **settings)


@pytest.fixture(scope="session")
def awkward_run(once):
    """Its commonest label is the second. Two of its test labels are wrong, and some of dev."""
    train = [*support.topic_rows(240), *[("my saw", "tool")] * 9]
    dev, test = support.topic_rows(45, seed=1), support.topic_rows(60, seed=2)
    for rows, wrong in ((dev, (1, 4, 7, 11)), (test, (1, 4))):
        for index in wrong:
            rows[index] = (f"{rows[index][0]} <b>", "fruit")
    splits = {"train": train, "dev": dev, "test": test}
    train = partial(train_awkwardly, write=support.write_csv, splits=splits)
    return once("awkward", train) / "my run"


@pytest.fixture(scope="session")
def awkward_documents_run(once):
    """In its first test document, sentence 36 names one topic and is labelled with another."""
    test = support.topic_documents([60, 5, 7, 6], seed=1)
    test[0][0][34:37], test[0][1][34:37] = ["My saw."] * 3, ["tool", "fruit", "tool"]
    splits = {"train": support.topic_documents([4, 7, 10] * 30), "test": test}
    settings = {"batch_size": 8, "document_window": 16}
    train = partial(train_awkwardly, write=support.write_documents, splits=splits, **settings)
    return once("awkward documents", train) / "my run"


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("SSCLS_DATA_DIR")
    if not folder or not Path(folder, "trec").is_dir():
        support.missing_data("the real corpora: SSCLS_DATA_DIR does not hold them")
    return Path(folder)


@pytest.fixture(scope="session")
def downloaded():
    """Gives a real checkpoint."""
    from keras_sscls.pretrained.checkpoint import Checkpoint
    from keras_sscls.pretrained.sources import DownloadError

    def fetch(name, weights=True):
        try:
            checkpoint = Checkpoint(name)
            return checkpoint.with_weights() if weights else checkpoint.vocabulary and checkpoint
        except DownloadError:
            support.missing_data(f"{name}: it is not in the cache and did not download")

    return fetch


@pytest.fixture(scope="session")
def minilm(downloaded):
    return downloaded("minilm")


@pytest.fixture(scope="session")
def e5_half(downloaded):
    return downloaded("e5-half")


@pytest.fixture
def hub(tmp_path):
    """An empty stand-in for Hugging Face, and an empty cache."""
    from tests.support.hub import serving

    with serving(tmp_path / "hub cache") as running:
        yield running
