"""From a run to a verified SavedModel. `docs/guides/serving.md` describes the result."""
