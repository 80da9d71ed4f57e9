# The defaults that differ for the `words` encoder, which is not pretrained.
encoder: words
# Its vectors are no sentence encoder's, and give a probe nothing to start from.
probe: false
# Random embeddings overfit a small training set.
encoder_dropout: 0.5
# Masking tokens did not help.
token_dropout: 0.0
# Embeddings that start at random need more steps than a pretrained encoder.
min_steps: 2000
# There are no pretrained weights to protect, so they learn at the head's rate.
encoder_learning_rate: null
