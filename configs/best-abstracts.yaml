# What `best` becomes for short documents, where a probe scores better with this encoder.
# These are SDLA's defaults: neither more epochs nor `adversarial` gains on NICTA's dev data.
rival: null
encoder: pretrained:abstracts
freeze_blocks: 0.0
encoder_learning_rate: 1.0e-4
