"""Train `pretrained:abstracts`, and pack it into the package. It takes about 20 minutes.

python benchmarks/abstracts_build.py FILE... --run RUN

RUN is trained by `configs/abstracts.yaml` on the FILEs, less what `abstracts_data.py` holds out.
If it exists, it is only packed.
"""

import argparse
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import abstracts_data
import keras
from timing import SSCLS

from keras_sscls.inference.conversions import write_graphs
from keras_sscls.pretrained import delta, ready_made
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.runs import weights
from keras_sscls.runs.run import FILES, GRAPHS, INDEX, WEIGHTS, open_run


def train(files: list[Path], run: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        documents, _ = abstracts_data.split(files, Path(scratch))
        data = abstracts_data.write(documents, Path(scratch, "abstracts.jsonl"))
        command = [SSCLS, "train", "--config", "abstracts", "--data", data, "--out", run]
        subprocess.run(list(map(str, command)), check=True)


def pack(trained: Path, out: Path) -> None:
    """The graphs are made anew, of the rounded weights."""
    with tempfile.TemporaryDirectory() as scratch:
        run = open_run(shutil.copytree(trained, Path(scratch, "run")))
        stored = weights.read(run.folder / WEIGHTS, run.manifest.run_id)
        blocks = int(str(run.manifest.encoder["num_layers"]))
        checkpoint = Checkpoint(ready_made.BASE)
        base = delta.by_path(checkpoint.layers(blocks))
        change = delta.Delta.between(stored.arrays, base)
        rounded = {path: keras.Variable(array) for path, array in change.weights(base).items()}
        weights.save(run.folder / WEIGHTS, rounded, **stored.notes)
        config = run.config.model_copy(update={"data": ["structured-abstracts"]})  # and no path
        run = replace(run.noting(text_columns=[], id_column=None, ready_made=True), config=config)
        run.write()
        write_graphs(run, run.folder)
        out.mkdir(exist_ok=True)
        change.write(out / delta.DELTA, (run.folder / WEIGHTS).read_bytes(), checkpoint.checksums)
        for name in {*FILES, *GRAPHS, INDEX} - {WEIGHTS}:
            shutil.copyfile(run.folder / name, out / name)
    print(f"wrote {sum(path.stat().st_size for path in out.iterdir()) / 1e6:.1f} MB to {out}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--run", required=True, type=Path)
    given = parser.parse_args()
    if not given.run.exists():
        train(given.files, given.run)
    pack(given.run, delta.FOLDER)


if __name__ == "__main__":
    main()
