# The defaults that differ where a linear model teaches a `words` model of lone sentences.
# Its made-up texts do the work of dropout, and the student does not overfit.
teacher_copies: 8
pair_buckets: 32749
embedding_size: 32
encoder_dropout: 0.1
filters: 64
batch_norm: false             # batches of like lengths differ too much in their statistics
units: 128
dropout: 0.1
min_steps: 2500
min_epochs: 3
max_epochs: 30
patience: null
batch_size: 64
batch_tokens: 3200
learning_rate: 6.0e-3
encoder_learning_rate: 2.0e-3
