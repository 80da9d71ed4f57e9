"""A reader for each kind of input. `detection.py` has the table of formats."""
