"""Each command's help, and what the shell completes."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from keras_sscls.commands import main
from tests import support


def commands_under(command, words=()):
    yield words, command
    for name, own in getattr(command, "commands", {}).items():
        yield from commands_under(own, (*words, name))


COMMANDS = dict(commands_under(main))


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_the_help_has_examples_that_parse(words):
    shown = support.run(*words, "--help").stdout.partition("Example")[2].partition("\n\n")[0]
    lines = shown.replace("\\\n", "").replace("&&", "").splitlines()[1:]
    examples = [shlex.split(line.partition("sscls ")[2].partition(" > ")[0]) for line in lines]
    assert any(tuple(example[: len(words)]) == words for example in examples)
    for example in examples:
        name = max((each for each in COMMANDS if tuple(example[: len(each)]) == each), key=len)
        assert not isinstance(COMMANDS[name], click.Group)
        COMMANDS[name].make_context("sscls", example[len(name) :])


def test_the_help_has_each_command_once_under_a_job():
    sections = [part.splitlines() for part in support.run("--help").stdout.split("\n\n")]
    listed = {
        title: [line.split()[0] for line in lines]
        for title, *lines in sections
        if title.endswith(":") and title[0] != " " and title != "Options:"
    }
    assert sorted(name for names in listed.values() for name in names) == sorted(main.commands)
    assert ["audit", "suggest"] in listed.values()
    assert not any(line.endswith("...") for lines in sections[1:] for line in lines)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("pre", ["predict"]),
        ("train --max", ["--max-tokens"]),
        ("train --data tr", ["trec", "train.csv", "tries/"]),
        ("train --data mine", ["FILES"]),
        ("train --data trec --config paper-t", ["paper-trec"]),
        ("train --encoder mi", ["minilm"]),
        ("train --set beta", ["beta_a", "beta_b"]),
        ("predict ru", ["FILES"]),
        ("predict runs/a --format ri", ["ris"]),
        ("plot runs/a --kind c", ["confusion", "calibration"]),
        ("data inspect example-t", ["example-tickets"]),
        ("reproduce sdla-f", ["sdla-figure-3"]),
        ("reproduce a", ["all"]),
        ("reproduce all --vectors mi", ["minilm"]),
    ],
)
def test_bash_completes(tmp_path, typed, offered):
    (tmp_path / "train.csv").touch()
    (tmp_path / "tries").mkdir()
    script = f"""
        eval "$(_SSCLS_COMPLETE=bash_source sscls)"
        compopt() {{ echo FILES; }}  # which hands over to bash's own list
        COMP_WORDS=(sscls {typed}) COMP_CWORD={len(typed.split())}
        _sscls_completion sscls
        echo "${{COMPREPLY[@]}}"
    """
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    env["PYTHONPATH"] = str(support.ROOT)
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=env, capture_output=True)
    assert (done.stdout.decode().split(), done.stderr) == (offered, b"")


def test_the_help_imports_nothing_heavy():
    code = """
        import sys
        from keras_sscls.commands import main

        main(["--help"], standalone_mode=False)
        print(*{name.partition(".")[0] for name in sys.modules})
    """
    *shown, imported = support.python(code).splitlines()
    assert any("train" in line for line in shown)
    heavy = {"tensorflow", "keras", "numpy", "pydantic", "rich", "yaml", "matplotlib"}
    assert set(imported.split()) & {"click", *heavy} == {"click"}
