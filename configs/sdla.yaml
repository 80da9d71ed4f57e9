# The defaults that differ for the `sdla` model.
model: sdla
token_dropout: 0.15
units: 200
dropout: 0.3
batch_size: 4
learning_rate: 1.0e-3
