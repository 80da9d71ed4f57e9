# Toy Zoo (DARLM, section 4.2). Its label is a position, so it needs position embeddings.
data: toy-zoo
encoder: words
clean_up: null
max_tokens: 128
distractors: 0.0
teacher_copies: 0
min_texts: 1
positions: true
embedding_size: 32
windows: [7]                  # "very very big animal-16" is six tokens
filters: 96
units: 96
encoder_dropout: 0.0
dropout: 0.0
epochs: 12
learning_rate: 5.0e-3
dev_margin: 0.0
