"""From texts to predictions: `Classifier`, `Client`, and the engines that run a model."""
