"""The baselines of `make bench`. They run in an environment of their own."""
