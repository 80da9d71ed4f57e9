"""Readers of literature exports, whose records are articles and whose texts are abstracts."""
