"""The sheets that `predict`, `suggest` and `audit` write, read back with a person's labels."""
