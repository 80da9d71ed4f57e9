"""SetFit, with the 20 pairs a row and the one epoch of its paper.

python few_shot.py CHECKPOINT TRAIN.csv TEST.csv

Both tables have the columns `text` and `label`. Install `setfit` beside requirements.txt.
"""

import json
import sys
import tempfile

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

PAIRS = 20


def main() -> None:
    model = SetFitModel.from_pretrained(sys.argv[1])
    train, test = map(Dataset.from_csv, sys.argv[2:])
    with tempfile.TemporaryDirectory() as scratch:
        arguments = TrainingArguments(scratch, num_iterations=PAIRS, save_strategy="no", seed=0)
        Trainer(model, arguments, train).train()
    pairs = zip(model.predict(list(test["text"])), test["label"], strict=True)
    print(json.dumps({"test": sum(int(guess == label) for guess, label in pairs) / len(test)}))


if __name__ == "__main__":
    main()
