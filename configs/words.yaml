# The defaults that differ for the `words` encoder, which starts knowing nothing.
encoder: words
encoder_dropout: 0.5
token_dropout: 0.0
min_steps: 2000
encoder_learning_rate: null
