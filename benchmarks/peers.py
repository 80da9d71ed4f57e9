"""fastText and SetFit on the files of a row of docs/results/accuracy.md.

python benchmarks/peers.py PYTHON TRAIN TEST [--dev FILE] [--setfit ENCODER]

PYTHON is that of the baselines' environment. For SetFit, install `setfit` in it too.
"""

import argparse
import json
import tempfile
from pathlib import Path

from bench_inputs import labelled_splits
from timing import measure

from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.training.setup.preparing import prepare

BASELINES = Path(__file__).with_name("baselines")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("python", "train", "test", "--dev", "--setfit"):
        parser.add_argument(name)
    given = parser.parse_args()
    sources = {"data": given.train, "dev": given.dev, "test": given.test}
    splits = labelled_splits(prepare(None, sources | {"encoder": "minilm"}, {}))
    splits["all"] = splits["train"] + ([] if given.dev else splits["dev"])
    commands: dict[str, list[object]] = {"fastText": [BASELINES / "linear.py", "tune_fasttext"]}
    if given.setfit:
        commands["SetFit"] = [BASELINES / "few_shot.py", Checkpoint(given.setfit).folder]
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch, "splits.json")).write_text(json.dumps(splits))
        for name, command in commands.items():
            seconds, _, output = measure(given.python, *command, path)
            print(f"{name}: {output.splitlines()[-1]}, {seconds / 60:.1f} minutes", flush=True)


if __name__ == "__main__":
    main()
