"""Users' files and the built-in datasets, to `Document`s and back."""
