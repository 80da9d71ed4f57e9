# The defaults that differ for the `sdla` model.
model: sdla
encoder: minilm
freeze_blocks: 0.0
encoder_depth: 0.83           # 5 of MiniLM's 6 blocks
encoder_dropout: 0.05
token_dropout: 0.15
units: 200
dropout: 0.3
min_steps: 600
min_epochs: 3
dev_margin: 0.01
batch_size: 4
learning_rate: 1.0e-3
encoder_learning_rate: 1.0e-4
