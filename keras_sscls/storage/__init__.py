"""The run folder: finished (`run`), being written (`partial`), and its weights."""
