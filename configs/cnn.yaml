# The defaults that differ for the `cnn` encoder, which only `sscls distill` can start.
encoder: cnn
# BERT's vocabulary fits whole. A larger one is pruned to this.
vocabulary_size: 32000
probe: false
encoder_dropout: 0.05
token_dropout: 0.0
min_steps: 150
learning_rate: 1.0e-3
encoder_learning_rate: null
