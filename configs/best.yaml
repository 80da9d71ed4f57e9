# For any model, when accuracy is worth an hour or two: an encoder of BERT-base's size (440 MB).
encoder: hf://intfloat/e5-base-v2
freeze_blocks: 0.3
learning_rate: 1.0e-3
encoder_learning_rate: 5.0e-5
