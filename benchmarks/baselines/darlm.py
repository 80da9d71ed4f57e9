"""DARLM over a table of words in PyTorch: the sentences a second of its train step.

python darlm.py MODEL.npz SETTINGS.json

`benchmarks/words_step.py` writes both files. They hold its starting weights, its sentences and
its loss on the first 16, which this model must repeat. Batches are of like lengths.
"""

import json
import math
import random
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

WARM_UP = 20  # steps


class Subnet(nn.Module):
    def __init__(self, width: int, units: int, first: bool) -> None:
        super().__init__()
        self.from_memory = nn.Linear(width, units, bias=False)
        self.from_context = nn.Linear(width, units, bias=False)
        self.score = nn.Linear(units, 1, bias=False)
        self.gates = nn.Linear(width, 4 * units)
        if first:
            self.first_context = nn.Linear(width, width)
        else:
            self.from_hidden = nn.Linear(units, units, bias=False)
            self.recurrent_gates = nn.Linear(units, 4 * units, bias=False)

    def forward(self, memory: Tensor, mask: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        if state:
            query = self.from_context(state[0]) + self.from_hidden(state[1])
        else:
            mean = memory.sum(1) / mask.sum(1, keepdim=True)
            query = self.from_context(self.first_context(mean).tanh())
        scores = self.score((self.from_memory(memory) + query[:, None]).tanh())[..., 0]
        context = (scores.masked_fill(~mask, -1e9).softmax(1)[:, None] @ memory)[:, 0]
        gates = self.gates(context) + (self.recurrent_gates(state[1]) if state else 0)
        admit, keep, candidate, emit = gates.chunk(4, 1)
        cell = admit.sigmoid() * candidate.tanh() + (keep.sigmoid() * state[2] if state else 0)
        return context, emit.sigmoid() * cell.tanh(), cell


class DARLM(nn.Module):
    def __init__(self, weights: Any, settings: dict[str, Any]) -> None:
        super().__init__()
        self.settings = settings
        pieces, size = weights["encoder/tokens/embeddings"].shape
        units, labels = weights["labels_1/kernel"].shape
        windows, filters = settings["windows"], settings["filters"]
        width = filters * len(windows)
        self.encoder = nn.ModuleDict({"tokens": nn.Embedding(pieces, size)})
        self.convolutions = [
            nn.Conv1d(size, filters, n, padding="same", bias=False) for n in windows
        ]
        self.memory = nn.ModuleDict(
            {f"convolution_{index}": layer for index, layer in enumerate(self.convolutions)}
            | {"normalization": nn.BatchNorm1d(width)}
        )
        self.subnet_1, self.subnet_2 = Subnet(width, units, True), Subnet(width, units, False)
        self.labels_1, self.labels_2 = nn.Linear(units, labels), nn.Linear(units, labels)
        self.discriminator = nn.ModuleDict(
            {"hidden": nn.Linear(2 * units, units), "choice": nn.Linear(units, 2)}
        )
        for name, parameter in self.named_parameters():
            layer, kind = name.replace(".", "/").rsplit("/", 1)
            theirs = ("bias", "beta") if kind == "bias" else ("kernel", "gamma", "embeddings")
            [key] = [key for own in theirs if (key := f"{layer}/{own}") in weights]
            parameter.data.copy_(torch.tensor(weights[key].T if "kernel" in key else weights[key]))

    def forward(self, ids: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        own = self.settings

        def drop(values: Tensor, rate: float = own["dropout"]) -> Tensor:
            return functional.dropout(values, rate, self.training)

        vectors = drop(self.encoder["tokens"](ids), own["encoder_dropout"]) * mask[..., None]
        features = torch.cat([layer(vectors.mT) for layer in self.convolutions], 1).mT
        memory = features.new_zeros(features.shape)
        memory[mask] = drop(self.memory["normalization"](features[mask]).relu())
        first = self.subnet_1(memory, mask)
        hidden = first[1], self.subnet_2(memory, mask, *first)[1]
        log_1 = self.labels_1(drop(hidden[0])).float().log_softmax(1)
        log_2 = self.labels_2(drop(hidden[1])).float().log_softmax(1)
        choice = self.discriminator["hidden"](torch.cat(hidden, 1)).tanh()
        log_choice = self.discriminator["choice"](choice).float().log_softmax(1)
        log_p = torch.cat([log.gather(1, labels[:, None]) for log in (log_1, log_2)], 1)
        p1, a, b = log_p[:, 0].exp().clamp(1e-6, 1 - 1e-6), own["beta_a"], own["beta_b"]
        density = math.gamma(a + b) / math.gamma(a) / math.gamma(b)
        return torch.mean(
            -log_p[:, 0]
            - density * p1 ** (a - 1) * (1 - p1) ** (b - 1) * log_p[:, 1]
            - own["discriminator_weight"] * (log_p.softmax(1) * log_choice).sum(1)
            + own["entropy_weight"] * (log_1.exp() * log_1).sum(1)
        )


def main() -> None:
    settings = json.loads(Path(sys.argv[2]).read_bytes())
    model, size = DARLM(dict(np.load(sys.argv[1])), settings), settings["batch_size"]
    examples = list(zip(map(torch.tensor, settings["ids"]), settings["labels"], strict=True))

    def batch(part: list[tuple[Tensor, int]]) -> tuple[Tensor, Tensor, Tensor]:
        ids = nn.utils.rnn.pad_sequence([own for own, _ in part], True, -1)
        return ids.clamp(0), ids >= 0, torch.tensor([label for _, label in part])

    loss = model.eval()(*batch(examples[:size])).item()
    if not math.isclose(loss, settings["loss"], rel_tol=1e-4):
        sys.exit(f"this is another model: its loss is {loss}, and not {settings['loss']}")

    examples.sort(key=lambda example: len(example[0]))
    parts = [examples[start : start + size] for start in range(0, len(examples), size)]
    random.Random(0).shuffle(parts)
    optimizer = torch.optim.RMSprop(model.parameters(), settings["learning_rate"], foreach=True)

    def rate(bfloat16: bool) -> float:
        for index, part in enumerate(parts[:WARM_UP] + parts):
            if index == WARM_UP:
                started = time.perf_counter()
            with torch.autocast("cpu", enabled=bfloat16):
                loss = model.train()(*batch(part))
            loss.backward()
            for module in model.children():
                nn.utils.clip_grad_norm_(module.parameters(), settings["clip_norm"], foreach=True)
            optimizer.step()
            optimizer.zero_grad()
        return len(examples) / (time.perf_counter() - started)

    print(json.dumps({"rate": max(map(rate, {False, settings["precision"] == "bfloat16"}))}))


if __name__ == "__main__":
    main()
