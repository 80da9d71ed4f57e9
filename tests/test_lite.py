"""The light install, and what Windows would make of it."""

import gzip
import inspect
import json
import os
import subprocess
import sys
import threading
import tomllib
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import keras_sscls as sscls
from keras_sscls.runs.run import open_run
from tests import support
from tests.support import ROOT, literature, saving
from tests.test_install import call, labelled_files, must

FULL, LITE = (
    tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    for folder in (ROOT, ROOT / "lite")
)
ROWS = support.topic_rows(30, seed=3)
TEXTS = [text for text, _ in ROWS]
ADVICE = ("pip uninstall -y keras-sscls-lite\n", "pip install . ", "pip install git+URL")
MAIN = "from keras_sscls.commands import main; main()"


def as_on_windows(absent):
    """Runs first in a new process, and takes away what Windows and the light install lack."""
    import errno
    import fcntl
    import io
    import os
    import signal
    import sys
    import warnings

    warnings.filterwarnings("ignore", category=EncodingWarning)
    warnings.filterwarnings("error", category=EncodingWarning, module="keras_sscls")
    for name in [*absent, *"fcntl grp pty pwd resource termios tty".split()]:
        sys.modules[name] = None
    for name in "fork register_at_fork sched_getaffinity wait4 getuid killpg pread sysconf".split():
        delattr(os, name)
    for name in "SIGHUP SIGKILL SIGPIPE SIGALRM".split():
        delattr(signal, name)
    os.supports_dir_fd.clear()

    def fsync(descriptor):
        if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError(errno.EBADF, "Bad file descriptor")

    def is_open(path):
        held = (os.path.realpath(f"/dev/fd/{each}") for each in os.listdir("/dev/fd"))
        return os.path.realpath(path) in held

    temporary = set()

    def refuse(event, args):
        if event == "tempfile.mkstemp":
            temporary.add(args[0])
        elif event == "open" and isinstance(args[0], str | os.PathLike):
            path = os.fspath(args[0])
            if (path in temporary and is_open(path)) or (args[1] is None and os.path.isdir(path)):
                raise PermissionError(errno.EACCES, "Permission denied", path)
        elif event in ("os.rename", "os.remove") and args[0] not in temporary:
            paths = args[:2] if event == "os.rename" else args[:1]
            if any(map(is_open, paths)):
                raise PermissionError(errno.EACCES, "The file is in use", args[0])

    class Pipe(io.FileIO):
        def write(self, content):
            try:
                return super().write(content)
            except BrokenPipeError:
                raise OSError(errno.EINVAL, "Invalid argument") from None

    os.fsync = fsync
    sys.stdout = io.TextIOWrapper(io.BufferedWriter(Pipe(1, "w", False)), "cp1252")

    from keras_sscls.core import install

    install.ON_WINDOWS = True
    sys.addaudithook(refuse)


def installed_with(requirements):
    """The distributions that pip would bring."""
    found, waiting = set(), list(map(Requirement, requirements))
    while waiting:
        needed = waiting.pop()
        name = canonicalize_name(needed.name)
        if name not in found and (not needed.marker or needed.marker.evaluate({"extra": ""})):
            found.add(name)
            waiting += map(Requirement, metadata.requires(name) or ())
    return found


@pytest.fixture(scope="module")
def start():
    """The command line of a Python that has only what the light install has on Windows."""
    kept = installed_with(LITE["dependencies"]) | {"keras-sscls"}
    absent = [
        module
        for module, owners in metadata.packages_distributions().items()
        if kept.isdisjoint(map(canonicalize_name, owners)) and module not in sys.stdlib_module_names
    ]
    assert {"tensorflow", "keras", "matplotlib", "onnx", "pyarrow", "scipy"} < set(absent)
    setup = f"{inspect.getsource(as_on_windows)}\nas_on_windows({absent})\n"
    strict = ["-X", "warn_default_encoding"]
    return lambda code, *words: [sys.executable, *strict, "-c", setup + code, *map(str, words)]


@pytest.fixture
def light(start, tmp_path):
    """Runs `sscls` there, or other `code`, and gives what it prints."""

    def run(*words, code=MAIN, **options):
        env = os.environ | {"PYTHONPATH": str(ROOT), "XDG_CACHE_HOME": str(tmp_path / "cache")}
        command = start(code, *words)
        done = subprocess.run(command, capture_output=True, cwd=tmp_path, env=env, **options)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    return run


@pytest.fixture
def light_each(light):
    """Runs many commands in one such process, and gives each one's status, output and errors."""
    code = """
import json, sys
from click.testing import CliRunner
from keras_sscls.commands import main
done = (CliRunner().invoke(main, words) for words in json.loads(sys.argv[1]))
print(json.dumps([(each.exit_code, each.stdout, each.stderr) for each in done]))"""
    return lambda commands: json.loads(light(json.dumps(commands, default=str), code=code))


def labels_in(output):
    return [json.loads(line)["label"] for line in output.splitlines()]


def test_it_asks_for_the_versions_that_the_full_one_does():
    assert set(LITE["dependencies"]) < set(FULL["dependencies"])
    assert (LITE["scripts"], LITE["license"]) == (FULL["scripts"], FULL["license"])
    assert FULL["requires-python"].startswith(f"{LITE['requires-python']},")


def test_it_reads_and_writes_every_format(light_each, tmp_path, words_run, awkward_documents_run):
    inputs = {name: content for name, content in labelled_files().items() if "parquet" not in name}
    for name, content in inputs.items():
        (tmp_path / name).write_bytes(content)
    kinds = literature.EVERY_WRITER
    exports = [literature.write(tmp_path / k, k, literature.papers(2)) for k in kinds]
    outputs = ["out.jsonl", "out.csv", "out.tsv", "out.xlsx"]
    predict, in_context = ["predict", words_run], ["predict", awkward_documents_run]
    reading = [[*predict, name] for name in inputs]
    others = [
        *([*predict, "a.xlsx", "--out", name] for name in outputs * 2),
        *([*in_context, path, "--attention"] for path in exports),
        [*in_context, exports[0], "--by-document", "--out", "review.xlsx"],
        [*predict, "--text", "a pear", "--attention", "--precision", "int8"],
        ["evaluate", words_run, "--data", "a.csv", "--against", words_run],
        ["data", "inspect", "example-tickets"],
        ["data", "convert", "a.ods", "--out", "converted.jsonl"],
        ["data", "headings"],
        ["data", "list"],
        ["reproduce", "--list"],
        *([*name, "--help"] for name in ([], ["train"], ["predict"], ["export"], ["plot"])),
    ]
    done = light_each(reading + others)
    assert [errors for status, _, errors in done if status] == []
    expected = labels_in(support.run_exactly(*predict, tmp_path / "a.csv").stdout)
    assert [labels_in(output) for _, output, _ in done[: len(reading)]] == [expected] * len(reading)
    assert labels_in((tmp_path / "out.jsonl").read_text()) == expected
    assert [len(sscls.read(tmp_path / name)) for name in outputs[1:]] == [len(expected)] * 3
    assert list(tmp_path.glob(".*")) == []


def test_the_python_api_works(light, tmp_path, words_run):
    code = """
import json, pydoc, sys, keras_sscls as sscls
assert "Client" in pydoc.render_doc(sscls)
classifier = sscls.load(sys.argv[1])
texts = [document.sentences[0] for document in sscls.read("a.csv")]
explained = classifier.explain(texts)
assert explained._repr_html_() is None and explained[0].words()
assert any(classifier.explain(texts, attribution=True)[0].attribution)
assert len(classifier.embed(texts)) == len(texts)
print(json.dumps([each.label for each in classifier.predict(texts)]))"""
    support.write_csv(tmp_path / "a.csv", ROWS)
    expected = sscls.load(words_run, precision="float32").predict(TEXTS)
    assert json.loads(light(words_run, code=code)) == [each.label for each in expected]


def test_it_assembles_the_ready_made_model(e5_half, light):
    output = light("predict", "pretrained:abstracts", "--text", " ".join(literature.TRIAL))
    assert labels_in(output) == literature.TRIAL_LABELS


def test_it_suggests_rows(light, tmp_path, words_run):
    support.write_csv(tmp_path / "a.csv", [[text] for text in TEXTS], ["text"])
    light("suggest", words_run, "a.csv", "--count", 4, "--out", "b.csv")
    assert len((tmp_path / "b.csv").read_text().splitlines()) == 1 + 4


def test_it_asks_a_server(light, words_run):
    described = open_run(words_run).description
    labels = list(described.labels)
    row = {"label": labels[1], "label_names": labels, "confidence": 0.8, "truncated": False}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            describes = asked["signature_name"] == "describe"
            answer = row | {"probabilities": [0.1, 0.8, 0.1]}
            self.send_response(200)
            self.end_headers()
            rows = [described.model_dump_json() if describes else answer]
            self.wfile.write(json.dumps({"predictions": rows}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}/v1/models/topics"
            assert labels_in(light("predict", url, "--text", "a pear")) == [labels[1]]
        finally:
            server.shutdown()


def test_any_other_command_says_how_to_get_the_full_install(light_each, tmp_path, words_run):
    support.write_csv(tmp_path / "a.csv", ROWS)
    (tmp_path / "a.parquet").write_bytes(saving.as_records("parquet", ("text", "label"), ROWS))
    (tmp_path / "mine.py").touch()
    before, predict = set(tmp_path.iterdir()), ["predict", words_run]
    commands = [
        ["train", "--data", "a.csv"],
        ["distill", words_run, "--out", "new/run"],
        ["audit", "--data", "a.csv", "--out", "new/a.csv"],
        ["export", words_run],
        ["plot", words_run, "--text", "a pear", "--out", "new/map.png"],
        ["reproduce", "darlm-table-2"],
        ["beam", words_run, "a.csv", "--out", "new"],
        ["evaluate", words_run, "--data", "a.csv", "--report", "new/report.html"],
        ["data", "inspect", "a.csv", "--encoder", "words"],
        ["predict", ROOT / "tests" / "release" / "format-1" / "darlm", "a.csv"],
        [*predict, "a.csv", "--code", "mine.py"],
        [*predict, "a.csv", "--precision", "bfloat16", "--out", "new/a.csv"],
        [*predict, "a.parquet"],
        [*predict, "a.csv", "--out", "new/a.parquet"],
    ]
    for words, (status, output, errors) in zip(commands, light_each(commands), strict=True):
        assert (status, output, errors[:7]) == (1, "", "error: "), words
        assert all(line in errors for line in (*ADVICE, "WSL")), errors
        assert ("pip install pyarrow" in errors) == ("parquet" in str(words[-1])), errors
    assert set(tmp_path.iterdir()) == before


def test_any_other_name_says_so_too(light, tmp_path, words_run):
    code = """
import json, sys, keras_sscls as sscls
classifier, messages = sscls.load(sys.argv[1]), {}
for use in sys.argv[2:]:
    try:
        eval(use)
    except sscls.SsclsError as error:
        messages[use] = str(error)
print(json.dumps(messages))"""
    names = "distill encoders layers losses models register_encoder register_model train".split()
    uses = [
        *(f"sscls.{name}" for name in names),
        *(f"sscls.plots.{name}" for name in sscls.plots.__all__),
        "classifier.model",
        "classifier.export()",
        "classifier.evaluate([('a pear', 'fruit')], report='report.html')",
        "sscls.load(sys.argv[1], precision='bfloat16')",
    ]
    others = [f"sscls.{name}" for name in sscls.__all__ if name not in names]
    messages = json.loads(light(words_run, *uses, *others, code=code))
    assert list(messages) == uses
    assert all(line in message for message in messages.values() for line in ADVICE)
    assert list(tmp_path.iterdir()) == []


def test_a_table_is_printed_in_a_code_page_that_lacks_its_letters(light, words_run):
    terminal = f"import sys; sys.stdout.isatty = lambda: True; {MAIN}"
    shown = light("predict", words_run, "--text", "é 梨", "--attention", code=terminal)
    assert "é \\u68a8" in shown.decode("cp1252")


def test_wildcards_are_expanded_but_not_in_a_text(light, tmp_path, words_run):
    for name in "ab":
        support.write_csv(tmp_path / f"{name}.csv", [(f"{name} 梨", "fruit")])
    lines = light("predict", words_run, "*.csv", "--text", "*.csv", "--text", "$HOME").splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["a 梨", "b 梨", "*.csv", "$HOME"]


def test_a_pipe_is_read_twice(light):
    rows = support.topic_rows(6000)
    packed = gzip.compress(saving.as_table(rows).encode(), 0)
    lines = light("data", "convert", "-", input=packed).splitlines()
    assert [json.loads(line)["sentences"] for line in lines] == [[text] for text, _ in rows]


def test_a_pipe_that_is_closed_early_is_no_error(start):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = start(MAIN, "data", "convert", "example-tickets")
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.slow
def test_the_wheel_labels_as_keras_does(tmp_path, words_run):
    pip = [sys.executable, "-m", "pip"]
    if call(*pip, "index", "versions", "--retries", 0, "pip").returncode:
        support.missing_data("a package index: pip reaches none")
    build = [sys.executable, "-m", "hatchling", "build", "-d"]
    must(*build, tmp_path / "full", "-t", "wheel", cwd=ROOT)
    must(*build, tmp_path / "lite", cwd=ROOT / "lite")
    must(
        "tar", "xzf", *tmp_path.glob("lite/*.tar.gz"), "--strip-components=1", cwd=tmp_path / "lite"
    )
    must(*build, tmp_path / "sdist", "-t", "wheel", cwd=tmp_path / "lite")
    full, lite, of_sdist = (next(tmp_path.glob(f"{n}/*.whl")) for n in ("full", "lite", "sdist"))

    def source_in(wheel):
        with zipfile.ZipFile(wheel) as archive:
            return {f.filename: f.CRC for f in archive.filelist if ".dist-info" not in f.filename}

    assert source_in(full) == source_in(lite) == source_in(of_sdist)
    assert lite.name == of_sdist.name == full.name.replace("sscls", "sscls_lite")

    scripts = tmp_path / "venv" / "bin"
    must(sys.executable, "-m", "venv", "--without-pip", scripts.parent)
    must(*pip, "--python", scripts / "python", "install", "--no-compile", lite)
    classifier = sscls.load(words_run, precision="float32")
    assert classifier.model  # from here on Keras predicts
    expected, texts = classifier.predict(TEXTS), support.write_csv(tmp_path / "a.csv", ROWS)
    for model in (words_run, classifier.export(tmp_path / "onnx", format="onnx", quiet=True)):
        lines = support.json_lines(must(scripts / "sscls", "predict", model, texts).stdout)
        assert [line["label"] for line in lines] == [each.label for each in expected]
        confidences = [each.confidence for each in expected]
        assert [line["confidence"] for line in lines] == pytest.approx(confidences, abs=1e-3)
