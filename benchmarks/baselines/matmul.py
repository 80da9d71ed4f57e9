"""The CPU's FLOP/s in a large float32 matrix product: the best of NumPy's and PyTorch's."""

import json
import timeit

import torch

SIZE = 4096


def main() -> None:
    square = torch.rand(SIZE, SIZE)
    seconds = min(
        min(timeit.repeat(lambda own=own: own @ own, number=1, repeat=5))  # type: ignore[misc]
        for own in (square, square.numpy())
    )
    print(json.dumps({"rate": 2 * SIZE**3 / seconds, "torch": torch.__version__}))


if __name__ == "__main__":
    main()
