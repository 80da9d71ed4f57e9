# The settings of `sscls distill`. A warm start from a student keeps its architecture alone.
encoder: cnn
model: pooled
# One head loses a point on 150 intents.
heads: 8
dropout: 0.05
# Its encoder reads any length, so this only bounds an sdla student's sentences in training.
max_tokens: 64
# The teacher's pass over them is half of the time. With none, the student loses 1 to 2 points.
teacher_copies: 5
min_steps: 2000
min_epochs: 6
max_epochs: 12
patience: null
batch_size: 128
batch_tokens: 6400
learning_rate: 8.0e-3
baselines: false
# The comparison with the teacher needs texts that the student has not learned.
refit_rows: 0
