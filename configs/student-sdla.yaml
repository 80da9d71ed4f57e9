# What differs from student.yaml for the student of an `sdla` run.
heads: 0
pooling: mean
# Its vectors only approach the teacher's, and no loss would fit that layer to them.
pico: false
shorten: 0.0
teacher_copies: 4
min_steps: 900
min_epochs: 1
batch_size: 8
# The context layers are the teacher's, and need only adapt.
learning_rate: 3.0e-4
encoder_learning_rate: 6.0e-3
