"""From a caller's texts to their predictions, wherever the model runs."""
