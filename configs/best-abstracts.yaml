# What `best` becomes for short documents, where a probe scores better with this encoder.
rival: null
encoder: pretrained:abstracts
freeze_blocks: 0.0
encoder_learning_rate: 1.0e-4
adversarial: 0.02
shorten: 0.3
min_steps: 900
