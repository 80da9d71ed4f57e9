# For any model, when accuracy is worth three times the training: an encoder of BERT-base's size (440 MB).
# The encoder matters more than any other setting: 88.5 to e5-half's 84.5 on a dev sample of MR.
encoder: hf://intfloat/e5-base-v2
freeze_blocks: 0.3
learning_rate: 1.0e-3
encoder_learning_rate: 5.0e-5
