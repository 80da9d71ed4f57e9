# The defaults that differ for the `words` encoder, which starts knowing nothing.
encoder: words
encoder_dropout: 0.5
min_steps: 2000
learning_rate: 3.0e-3
encoder_learning_rate: null
