"""SetFit, with the 20 pairs a row and the one epoch of its paper.

python few_shot.py CHECKPOINT TRAIN.csv TEST.csv [--precision bfloat16]

Both tables have the columns `text` and `label`. Install `setfit` beside requirements.txt.
"""

import argparse
import json
import tempfile

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments
from torch import autocast

PAIRS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("checkpoint", "train", "test"):
        parser.add_argument(name)
    parser.add_argument("--precision", choices=["float32", "bfloat16"], default="float32")
    given = parser.parse_args()
    train, test = map(Dataset.from_csv, (given.train, given.test))
    with tempfile.TemporaryDirectory() as scratch:
        arguments = TrainingArguments(scratch, num_iterations=PAIRS, save_strategy="no", seed=0)
        trainer = Trainer(SetFitModel.from_pretrained(given.checkpoint), arguments, train)
        texts, labels = list(train["text"]), list(train["label"])
        # With its cache, every step would read the weights as they were at the first.
        with autocast("cpu", enabled=given.precision == "bfloat16", cache_enabled=False):
            trainer.train_embeddings(texts, labels, args=arguments)
        trainer.train_classifier(texts, labels, args=arguments)
    print(json.dumps(trainer.evaluate(test)))


if __name__ == "__main__":
    main()
