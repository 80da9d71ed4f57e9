# The defaults that differ where a `words` model of single sentences is distilled from a linear SVM.
# The augmented samples do the work of dropout, so the student does not overfit.
# Distillation about closes the gap to the SVM: on TREC's dev data, 83.7 without and 86.4 with.
teacher_copies: 8
# Without bigram embeddings, the student stays 1 to 2 points behind its teacher.
pair_buckets: 32749
embedding_size: 32
encoder_dropout: 0.1
filters: 64
# Batches of similar lengths differ too much in their statistics.
batch_norm: false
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
