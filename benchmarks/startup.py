"""The light commands' start-up time, as a ratio to `import tensorflow` in the same run."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 7
SSCLS = str(Path(sys.executable).with_name("sscls"))
PEER = [sys.executable, "-c", "import tensorflow"]
COMMANDS = ([SSCLS, "--help"], [SSCLS, "data", "list"])


def seconds(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    rounds = [[seconds(command) for command in (PEER, *COMMANDS)] for _ in range(ROUNDS + 1)]
    del rounds[0]  # it only warms the disk cache
    print(f"import tensorflow: {statistics.median(times[0] for times in rounds):.2f} s")
    for index, command in enumerate(COMMANDS, start=1):
        ratios = [times[index] / times[0] for times in rounds]
        print(
            f"sscls {' '.join(command[1:])}: {statistics.median(ratios):.3f} of that "
            f"({min(ratios):.3f} to {max(ratios):.3f} over {ROUNDS} rounds)"
        )


if __name__ == "__main__":
    main()
