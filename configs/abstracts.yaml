# The recipe of `pretrained:abstracts`, which benchmarks/abstracts_build.py trains and packs.
model: sdla
# Its lower blocks beat MiniLM by 1.8 points, on 280 of NICTA's training and dev abstracts.
encoder: hf://intfloat/e5-small-v2@ffb93f3bd4047442299a41ebb6fa998a38507c52
pico: true
# An abstract with no headings often lacks a section too.
shorten: 0.5
token_dropout: 0.1
max_tokens: 128
token_limit: 8192
dev_fraction: 0.05
epochs: 3
dev_margin: 0.005
batch_size: 8
encoder_learning_rate: 1.5e-4
