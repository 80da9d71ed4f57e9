"""Write a table of long texts, as tickets of a paragraph are, to time a training on.

python benchmarks/long_texts.py long.csv && sscls train --data long.csv
"""

import csv
import random
import sys

from keras_sscls.core.documents import count_labels
from keras_sscls.data import datasets, readers

ROWS, SENTENCES = 6000, 4


def main() -> None:
    """A row joins training sentences of MR that share a label. They recur, so scores run high."""
    rng = random.Random(0)
    train = datasets.read("mr", readers.ReadOptions(), "train").records
    pools = {k: [d.sentences[0] for d in train if d.labels == [k]] for k in count_labels(train)}
    with open(sys.argv[1], "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label"])
        for label in rng.choices(list(pools), k=ROWS):
            writer.writerow([" ".join(rng.sample(pools[label], SENTENCES)), label])


if __name__ == "__main__":
    main()
