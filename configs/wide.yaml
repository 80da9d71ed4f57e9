# The defaults that differ for a checkpoint of BERT-base's width (768) or more, unless it is frozen.
# At the small encoders' rate, RoBERTa's loss swings from epoch to epoch.
encoder_learning_rate: 5.0e-5
