"""What a training decides before TensorFlow is imported: its data, settings and start."""
