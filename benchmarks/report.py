"""Train, and give the report's time beside the training's, its size, and what it found.

python benchmarks/report.py RUN --data trec [any other flags of `sscls train`]
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import keras_sscls as sscls


def main(run: Path, flags: list[str]) -> None:
    command = [sys.executable, "-m", "keras_sscls", "train", "--out", str(run), *flags]
    started = began = time.time()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as training:
        for line in training.stderr or ():
            sys.stderr.write(line)
            began = time.time() if line.startswith("writing the report") else began
    if training.returncode:
        sys.exit(training.returncode)
    whole, page = time.time() - started, (run / "report.html").stat()
    seconds = page.st_mtime - began
    print(f"the report: {seconds:.1f} s, {seconds / whole:.1%} of {whole:.0f} s")
    print(f"its size: {page.st_size / 1e6:.2f} MB")

    metrics = json.loads((run / "metrics.json").read_text())
    print(f"explanations: {metrics['explanation_test']}")
    if metrics["test"]:
        classifier = sscls.load(run)
        classifier.temperature = 1.0
        before = classifier.evaluate(classifier.config.test or classifier.config.data[0])["ece"]
        print(
            f"calibration error on test: {metrics['test']['ece']:.3f} at temperature "
            f"{metrics['temperature']}, and {before:.3f} at 1"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
