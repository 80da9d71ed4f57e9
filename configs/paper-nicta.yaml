# SDLA on NICTA-PIBOSO, with the paper's settings. The paper's encoder is a BERT-base that was
# pretrained on PubMed: add --encoder with such a checkpoint.
data: nicta

# The same in both of the paper's recipes
clean_up: null
max_tokens: 128
model: sdla
encoder: minilm
freeze: true
encoder_depth: 1.0
pooling: cls
units: 200
dropout: 0.5
window_form: product
project_values: true          # the authors' code leaves W^H unused
attention_weight: 0.3         # their code has 0.2 for both
span_weight: 0.3
token_dropout: 0.0
min_texts: 1
sentence_norm: false
sentence_places: false
shortcut: false
document_window: 64           # no abstract is cut
batch_size: 30
batch_tokens: null
optimizer: adamw
clip_norm: null
learning_rate: 3.0e-3
schedule: constant
warmup: 0.0
epoch_decay: 0.99             # what the paper calls weight decay
weight_decay: 0.0
epochs: 30                    # the paper gives no number
patience: null
dev_margin: 0.0
