"""Tokenizers: their vocabularies, how to learn one, and how well one covers some text."""
