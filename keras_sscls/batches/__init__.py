"""From token ids to the arrays that a model reads, in very few shapes."""
