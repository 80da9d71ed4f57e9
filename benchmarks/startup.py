"""The light commands' start-up time, as a ratio to `import tensorflow` in the same run."""

import sys

from timing import SSCLS, measure, spread

ROUNDS = 7
BASELINE = [sys.executable, "-c", "import tensorflow"]
COMMANDS = ([SSCLS, "--help"], [SSCLS, "data", "list"])


def main() -> None:
    rounds = [[measure(*each).seconds for each in (BASELINE, *COMMANDS)] for _ in range(ROUNDS + 1)]
    del rounds[0]  # it only warms the disk cache
    print(f"import tensorflow: {spread([times[0] for times in rounds])} s")
    for index, command in enumerate(COMMANDS, start=1):
        ratios = [times[index] / times[0] for times in rounds]
        print(f"sscls {' '.join(command[1:])}: {spread(ratios, '.3f')} of that")


if __name__ == "__main__":
    main()
