"""The run folder: finished (`run`), being written (`partial`, `publishing`), and its weights."""
