# DARLM on MR, with the paper's settings. It gives b only as 2 to 5 and no value of λ:
# those two are our choice, and are not tuned.
# The paper starts from GloVe: add --vectors glove.840B.300d.txt, or --vectors minilm.
data: mr
model: darlm
windows: [3, 4, 5]
batch_norm: true
beta_a: 1.0
beta_b: 3.0
entropy_weight: 0.5
discriminator_weight: 1.0
batch_size: 16
learning_rate: 5.0e-4
clip_norm: null

# The same in all four of the paper's recipes
encoder: words
probe: false
clean_up: null
max_tokens: 128
distractors: 0.0
teacher_copies: 0
min_texts: 1
embedding_size: 300
lowercase: false
positions: false
filters: 100
units: 300
encoder_dropout: 0.5
dropout: 0.5
init_range: 0.1
detach: false
batch_tokens: null
optimizer: rmsprop
encoder_learning_rate: null
schedule: constant
warmup: 0.0
weight_decay: 0.0
epochs: 30
patience: null
dev_margin: 0.0
