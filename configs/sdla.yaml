# The defaults that differ for the `sdla` model. They were chosen on NICTA's dev data.
model: sdla
clean_up: [html]              # a sentence of a document quotes no message
# SDLA gains nothing from e5-half, and this is the smaller download.
encoder: minilm
freeze_blocks: 0.0
# MiniLM's last block is tuned for a sentence's topic, and tells its role less well.
# Dropping it saves time, and helps --freeze.
encoder_depth: 0.83           # 5 of MiniLM's 6 blocks
encoder_dropout: 0.05
# Masking tokens holds off overfitting: 0.15 gains 1.4 points over 0.05.
token_dropout: 0.15
units: 200
dropout: 0.3
# This gives NICTA 4 epochs. More lower only the training loss.
min_steps: 600
min_epochs: 3
dev_margin: 0.01
batch_size: 4
learning_rate: 1.0e-3
# About twice this loses a point.
encoder_learning_rate: 1.0e-4
