"""From a run to a verified SavedModel. `docs/serving.md` describes the result."""
