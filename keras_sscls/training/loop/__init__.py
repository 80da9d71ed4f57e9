"""The training loop: epochs, steps, the optimizer, callbacks and checkpoints."""
