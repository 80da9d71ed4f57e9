"""The run folder: its settings, manifest and weights, and how it appears whole or not at all."""
