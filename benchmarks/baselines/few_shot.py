"""SetFit, with the 20 pairs a row and the one epoch of its paper.

python few_shot.py CHECKPOINT SPLITS.json
"""

import json
import sys
import tempfile
from pathlib import Path

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

PAIRS = 20


def main() -> None:
    model = SetFitModel.from_pretrained(sys.argv[1])
    splits = json.loads(Path(sys.argv[2]).read_bytes())
    train, test = (
        Dataset.from_list([{"text": text, "label": label} for text, label in splits[name]])
        for name in ("all", "test")
    )
    with tempfile.TemporaryDirectory() as scratch:
        arguments = TrainingArguments(scratch, num_iterations=PAIRS, save_strategy="no", seed=0)
        Trainer(model, arguments, train).train()
    pairs = zip(model.predict(list(test["text"])), test["label"], strict=True)
    print(json.dumps({"test": sum(int(guess == label) for guess, label in pairs) / len(test)}))


if __name__ == "__main__":
    main()
