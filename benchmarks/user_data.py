"""A default training on files, beside its two baselines: a row of docs/results/accuracy.md.

python benchmarks/user_data.py RUN TRAIN TEST [--off-topic FILE] [FLAGS OF train]
"""

import argparse
import json
from pathlib import Path

from timing import SSCLS, measure

from keras_sscls.runs.run import open_run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    for name in ("run", "train", "test", "--off-topic"):
        parser.add_argument(name)
    given, flags = parser.parse_known_args()
    splits = "--data", given.train, "--test", given.test
    cost = measure(SSCLS, "train", *splits, "--out", given.run, "--overwrite", *flags)
    run = open_run(Path(given.run))
    metrics = run.metrics()
    scored = metrics, *metrics["baselines"].values()
    keys = ("micro_f1", "macro_f1") if run.description.multi_label else ("accuracy",)
    cells = [" / ".join(f"{100 * each['test'][key]:.1f}" for key in keys) for each in scored]
    cells += [f"{cost.seconds / 60:.1f}", f"{cost.memory:.1f}"]
    print(f"| {Path(given.train).name} | `{run.config.encoder}` | {' | '.join(cells)} |")
    print(f"attention: {metrics['attention_test']}")
    if given.off_topic:
        others = "--data", given.test, "--off-topic", given.off_topic
        scores = json.loads(measure(SSCLS, "evaluate", given.run, *others, "--json").output)
        print(f"off topic: {scores['off_topic']}")


if __name__ == "__main__":
    main()
