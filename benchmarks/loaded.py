"""What is timed within a process, after its imports. `bench.py` runs this.

python loaded.py sentence RUN SPLITS.json
python loaded.py documents RUN SPLITS.json
python loaded.py int8 RUN SPLITS.json
python loaded.py conversion|checkpoint RUN
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import keras_sscls as sscls
from keras_sscls.inference.conversions import write_graphs
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.runs.run import open_run

ROUNDS = 3


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def texts_of(splits: str) -> list[str]:
    return [text for text, _ in json.loads(Path(splits).read_bytes())["test"]]


def sentence(run: str, splits: str) -> dict[str, float]:
    predict = sscls.load(run).predict
    times = [seconds(partial(predict, [text])) for text in texts_of(splits)]
    return {"seconds": statistics.median(times)}


def documents(run: str, splits: str) -> dict[str, float]:
    """The same 1,000 sentences as one document and as 100, in turn."""
    predict, texts = sscls.load(run).predict, texts_of(splits)[:1000]
    forms = {"long": [texts], "short": [texts[start : start + 10] for start in range(0, 1000, 10)]}
    rounds = [[seconds(partial(predict, own)) for own in forms.values()] for _ in range(ROUNDS)]
    return dict(zip(forms, map(statistics.median, zip(*rounds, strict=True)), strict=True))


def int8(run: str, splits: str) -> dict[str, float]:
    rows = list(map(tuple, json.loads(Path(splits).read_bytes())["test"]))
    return {"test": sscls.load(run, precision="int8").evaluate(rows)["accuracy"]}


def checkpoint(run: str) -> dict[str, str]:
    """The one that it was fine-tuned from."""
    return {"folder": str(Checkpoint(open_run(Path(run)).config.encoder).with_weights().folder)}


def conversion(run: str) -> dict[str, float]:
    """As a training's last step, when Keras has been imported."""
    assert sscls.models
    with tempfile.TemporaryDirectory() as folder:
        return {"seconds": seconds(partial(write_graphs, open_run(Path(run)), Path(folder)))}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
