"""The classes of "Extending", through the command line."""

import json
import shutil

import keras
import numpy as np
import pytest
import yaml
from safetensors.numpy import load_file

import keras_sscls as sscls
from keras_sscls.core import code as code_files
from keras_sscls.core.kinds import UnregisteredError
from tests import support
from tests.support import invoke, run
from tests.support.checkpoints import write_albert
from tests.support.custom import own_registries, write_examples

SETTINGS = {"model": "diverse", "encoder": "bigru", "overlap_weight": 0.7, "gru_units": 6}
SETTINGS |= {"filters": 8, "units": 8, "windows": [1], "learning_rate": 0.03, "epochs": 4}
SETTINGS |= {"encoder_dropout": 0.1, "precision": "float32", "max_tokens": 12, "distractors": 0}


@pytest.fixture(autouse=True)
def _forgetting():
    with own_registries():
        yield


@pytest.fixture
def code(tmp_path):
    return write_examples(tmp_path)


@pytest.fixture(scope="module")
def own_run(once, topics_csv):
    def train(home):
        with own_registries():
            flags = support.set_flags({k: v for k, v in SETTINGS.items() if k != "model"})
            data = ["--data", topics_csv, "--out", home / "run"]
            run("train", "--model", "diverse", *data, *flags, *write_examples(home))

    return once("own classes", train) / "run"


def test_they_are_trained_scored_and_drawn(own_run, code, topics_csv, tmp_path):
    config = yaml.safe_load((own_run / "config.yaml").read_text())
    assert config.items() >= SETTINGS.items()
    for row in support.history_of(own_run):
        terms = [value for name, value in row.items() if name.startswith("loss_")]
        assert 0 < row["loss_overlap"] <= 0.7
        assert sum(terms) == pytest.approx(row["loss"], abs=1e-4)
    assert "--code" in support.read_page(own_run / "report.html").text_content()
    scores = json.loads(run("evaluate", own_run, "--data", topics_csv, "--json", *code).stdout)
    assert scores["accuracy"] > 0.9
    run("plot", own_run, "--text", "my old otter", "--out", tmp_path / "a.html", *code)
    assert "otter" in support.read_page(tmp_path / "a.html").text_content()
    assert sscls.load(own_run).model.encoder.width == 12


def test_a_run_names_the_class_that_it_lacks_and_runs_none_of_its_own_files(
    own_run, code, tmp_path
):
    folder = shutil.copytree(own_run, tmp_path / "run")
    for name in ("diverse", "bigru", "code"):
        (folder / f"{name}.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classifier = sscls.load(folder)
    assert classifier.explain("a red pear")[0].tokens  # its graph needs no class
    with pytest.raises(sscls.SsclsError, match="'bigru'"):
        classifier.model  # noqa: B018
    (folder / "model.onnx").unlink()
    for flags, name in (([], "'bigru'"), (code[1:], "'diverse'")):
        done = invoke("predict", folder, "--text", "pear", *flags)
        assert (done.exit_code, done.stdout) == (1, "")
        assert name in done.stderr
        assert "--code" in done.stderr
    with pytest.raises(UnregisteredError):
        sscls.load(folder)
    assert not (tmp_path / "ran").exists()
    assert invoke("train", "--data", "trec", "--model", "diverse").exit_code == 2


def test_an_edited_class_counts_in_place_of_the_graph(own_run, tmp_path):
    flags, path = write_examples(tmp_path), tmp_path / "bigru.py"
    path.write_text(path.read_text().replace("return self.gru(", "return 0 * self.gru("))
    trained = run("predict", own_run, "--text", "a pear").stdout
    with own_registries():
        edited = run("predict", own_run, *flags, "--text", "a pear").stdout
    assert abs(json.loads(edited)["confidence"] - json.loads(trained)["confidence"]) > 1e-3


def test_an_encoder_that_does_not_convert_trains_and_predicts_in_keras(
    tmp_path, uncompiled, capsys
):
    class Special(sscls.encoders.WordsEncoder):
        def call(self, token_ids, padding_mask, training=None):
            return keras.ops.expm1(keras.ops.tanh(super().call(token_ids, padding_mask)))

    with own_registries():
        sscls.register_encoder("special")(Special)
        settings = support.QUICK | {"encoder": "special", "model": "pooled", "epochs": 1}
        classifier = sscls.train(support.topic_rows(40), out=tmp_path, **settings)
        assert "Expm1" in support.warnings_in(capsys.readouterr().err)[-1]
        assert classifier.predict("a pear")[0].status == "ok"
        assert not list(tmp_path.glob("model.*"))
        with pytest.raises(sscls.SsclsError, match=r"(?s)does not convert.*Nothing was published"):
            classifier.export(tmp_path.with_name("unconverted"), format="onnx")


def test_a_fault_in_the_file_is_named_by_its_line(own_run, tmp_path):
    (tmp_path / "beside.py").write_text("ZERO = 0")
    (tmp_path / "own.py").write_text("import beside\n1 / beside.ZERO\n")
    for name, fact in (("own.py", "own.py, line 2: ZeroDivisionError"), ("lost.py", "lost.py")):
        done = invoke("export", own_run, "--code", tmp_path / name)
        assert done.exit_code == 1
        assert fact in done.stderr


@pytest.mark.slow
def test_they_are_exported_and_served_with_no_code(own_run, code, tmp_path):
    from tests.support.exports import assert_same
    from tests.support.stand_in import StandIn

    texts = ["my old otter", "", "a saw is not here"]
    with own_registries():
        run("export", own_run, "--out", tmp_path / "model", *code)
        expected = sscls.load(own_run, precision="float32").explain(texts)
    with StandIn(tmp_path / "model") as server:
        assert_same(sscls.Client(server.url).explain(texts), expected)


@pytest.mark.slow
def test_they_resume_exactly_and_take_a_warm_start(own_run, code, topics_csv, tmp_path):
    def interrupt(epoch, logs):
        if epoch == 1:
            raise KeyboardInterrupt

    code_files.load(*(flag.removeprefix("--code=") for flag in code))
    given = SETTINGS | {"data": topics_csv, "out": tmp_path / "run", "report": False}
    with pytest.raises(KeyboardInterrupt):
        sscls.train(**given, callbacks=[keras.callbacks.LambdaCallback(on_epoch_end=interrupt)])
    resumed, whole = sscls.train(**given, resume=True), sscls.load(own_run)
    for pair in zip(resumed.model.get_weights(), whole.model.get_weights(), strict=True):
        np.testing.assert_array_equal(*pair)

    more = [*support.topic_rows(60), *((f"ж {n} kayak", "boat") for n in range(9))]
    warm = {"init": own_run, "epochs": 1, "report": False, "out": tmp_path / "warm"}
    with pytest.raises(sscls.SsclsError, match="gru_units is 6"):
        sscls.train(more, **warm, gru_units=7)
    grown = sscls.train(more, **warm, overlap_weight=0.0, learning_rate=1e-6)
    assert grown.labels == sorted([*whole.labels, "boat"])
    assert "ж" in grown.tokenizer.vocabulary.pieces
    assert [p.label for p in grown.predict(["my otter", "a saw"])] == ["animal", "tool"]


@pytest.mark.slow
def test_an_encoder_over_a_checkpoints_tokens_resumes_with_its_own_depth(
    tiny_bert, tmp_path, uncompiled
):
    @sscls.register_encoder("stack", checkpoint=str(tiny_bert))
    class Stack(sscls.encoders.Encoder):
        def __init__(self, vocabulary_size, num_layers=3, **kwargs):
            super().__init__(width=4, **kwargs)
            self.embedding = keras.layers.Embedding(vocabulary_size, 4)

        def call(self, token_ids, padding_mask):
            return self.embedding(token_ids)

    def interrupt(epoch, logs):
        raise KeyboardInterrupt

    rows = support.topic_rows(12)
    given = {"model": "pooled", "encoder": "stack", "epochs": 2, "max_tokens": 12}
    given |= {"report": False, "out": tmp_path / "run"}
    with pytest.raises(KeyboardInterrupt):
        sscls.train(
            rows, **given, callbacks=[keras.callbacks.LambdaCallback(on_epoch_end=interrupt)]
        )
    with pytest.raises(sscls.SsclsError, match="num_layers was 3"):
        sscls.train(rows, **given, num_layers=2, resume=True)
    resumed = sscls.train(rows, **given, resume=True)
    assert len(resumed.history) == 2
    assert resumed.tokenizer.vocabulary.pieces == (tiny_bert / "vocab.txt").read_text().split()


@pytest.mark.slow
@pytest.mark.parametrize("model", ["darlm", "sdla"])
def test_a_keras_hub_backbone_starts_from_its_checkpoint_and_is_exported(
    model, hub, tmp_path, uncompiled
):
    hub.add("albert/albert-base-v2", albert := write_albert(tmp_path / "albert"))
    write_examples(tmp_path)
    code_files.load(tmp_path / "albert.py")
    rows = support.topic_documents([3] * 6) if model == "sdla" else support.topic_rows(18)
    settings = {"units": 4, "epochs": 1, "freeze": model == "sdla", "report": False}
    trained = sscls.train(rows, encoder="albert", out=tmp_path / "run", **settings)
    encoder = trained.model.encoder
    assert encoder.special_ids == (0, 2) == tuple(trained.tokenizer.encode([""]).ids[0])
    table = load_file(albert / "model.safetensors")["albert.embeddings.word_embeddings.weight"]
    moved = np.abs(encoder.backbone.token_embedding.embeddings - table).max()
    assert (moved == 0) if model == "sdla" else (0 < moved < 1e-4)
    assert trained.export(tmp_path / "served", quiet=True).is_dir()
    with pytest.raises(sscls.SsclsError, match="at most 128 tokens"):
        sscls.train(rows, encoder="albert", max_tokens=129, out=tmp_path / "long")


@pytest.mark.slow
def test_the_workers_of_beam_get_the_code(own_run, code, tmp_path):
    (tmp_path / "in.txt").write_text("my otter\na saw\n")
    workers = ["--direct_num_workers=1", "--direct_running_mode=multi_processing"]
    out = ["--out", tmp_path / "out"]
    done = support.spawn("beam", own_run, tmp_path / "in.txt", *out, *code, *workers)
    assert done.returncode == 0, done.stderr
    lines = support.json_lines("".join(p.read_text() for p in tmp_path.glob("out/predictions*")))
    assert sorted(line["label"] for line in lines) == ["animal", "tool"]
