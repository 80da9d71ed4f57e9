"""What a step reads: a split's token ids, drawn into samples and laid out in batches."""
