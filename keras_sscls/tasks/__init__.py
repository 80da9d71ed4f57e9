"""Tasks: what a label is, with its targets, its scores and its output fields."""
