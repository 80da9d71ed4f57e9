"""Running text, and the sentences in it."""
