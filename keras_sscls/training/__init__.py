"""Training. `setup` checks all that it can without TensorFlow, and `trainer` does the rest."""
