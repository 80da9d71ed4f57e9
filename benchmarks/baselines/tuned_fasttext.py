"""fastText for any language and size: the best of a grid on dev, trained again on `all`.

python tuned_fasttext.py SPLITS.json
"""

import itertools
import json
import sys
import tempfile
from pathlib import Path

from linear import accuracy, fasttext_scorer, fit_fasttext

# Character n-grams stand in for words where a script has no spaces.
GRID = [
    {"epoch": epochs, "lr": rate, "wordNgrams": size, "minn": min(longest, 1), "maxn": longest}
    for epochs, rate, size, longest in itertools.product((25, 100), (0.2, 1.0), (1, 2), (0, 4))
]


def main() -> None:
    splits = json.loads(Path(sys.argv[1]).read_bytes())
    with tempfile.TemporaryDirectory() as scratch:

        def score(train: str, test: str, settings: dict[str, float]) -> float:
            model = fit_fasttext(Path(scratch, "lines.txt"), splits[train], seed=0, **settings)
            return accuracy(fasttext_scorer(model), splits[test])

        best = max(GRID, key=lambda settings: score("train", "dev", settings))
        print("\n" + json.dumps({"test": score("all", "test", best)} | best))


if __name__ == "__main__":
    main()
