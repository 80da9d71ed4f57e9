"""From a run to a verified SavedModel (`docs/guides/serving.md`), or to ONNX graphs."""
