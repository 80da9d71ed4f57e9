# Every setting, with its default. Change one with --set KEY=VALUE, or several with --config FILE.
# With `model: sdla` or `encoder: words`, those of sdla.yaml or words.yaml take the place of these.
# So do those of taught.yaml, for `words` with no sdla, no vectors and no `teacher_copies: 0`,
# on data that is small enough for a teacher.

# Data
data: []                      # a built-in dataset, or files
dev: null                     # the data that chooses the epoch; null: part of `data`
test: null                    # data to score at the end
dev_fraction: 0.1             # how much of `data` that part is
format: null                  # these eight are the flags of the same names; null: guess
encoding: null
sheet: null
text_column: []
label_column: null
id_column: null
several_labels: null
headings: null

# Encoder
encoder: e5-half              # e5-half, minilm, words, hf://OWNER/NAME or a folder
vectors: null                 # words: start the table from a file of vectors, or from minilm's
freeze: false                 # keep the pretrained weights fixed
freeze_tables: true           # keep a transformer's token and position tables fixed, with their norm
freeze_blocks: 0.17           # and this share of its blocks, from the bottom
encoder_depth: 1.0            # the share of a transformer's blocks to keep, from the bottom
max_tokens: 128               # a longer text is cut
encoder_dropout: 0.1
token_dropout: 0.0            # the share of tokens hidden in training; none from a frozen transformer
vocabulary_size: 8000         # words: pieces to learn, or a vectors file's words beyond the data's
min_texts: 3                  # words: a piece must be in this many distinct texts, so rare names stay out
embedding_size: 128           # words: the table's width, unless vectors set it
lowercase: true               # words: unless vectors set it
positions: false              # words: add a vector for each position, unless frozen
pair_buckets: 0               # words: add a vector for each pair of tokens, hashed into this many rows
teacher_copies: 0             # words, not sdla: made-up copies of each text that a linear model labels

# Model
model: null                   # darlm, arlm, pooled or sdla; null: sdla for documents, or else darlm
windows: [1, 2, 3]            # the shared memory's convolutions
filters: 100                  # for each window
batch_norm: true
units: 300                    # the size of each subnet and of the discriminator, or of each LSTM
dropout: 0.2                  # on the memory and on each subnet's output, or around each BiLSTM
init_range: null              # start the head's weights uniformly within ± this; null: Glorot
beta_a: 1.0                   # darlm: a and b of equation 12
beta_b: 3.0
entropy_weight: 0.1           # darlm: λ of equation 17
discriminator_weight: 1.0     # darlm: the weight of equation 14
detach: false                 # darlm: stop the gradient through Φ and the discriminator's targets
connected: true               # darlm: the second subnet starts from the first one's state
hops: 1                       # arlm
hop_pooling: last             # arlm: last or avg
pooling: mean                 # pooled and sdla: mean or cls
local_attention: true         # sdla: false leaves the BiLSTMs and the CRF
window_form: log              # sdla: add log M_a to the scores, or take equation 6's product
project_values: true          # sdla: use W^H of equation 7
attention_weight: 0.3         # sdla: λ_att of equation 13
span_weight: 0.3              # sdla: λ_span
sentence_norm: true           # sdla: layer-normalize the sentence vectors
sentence_places: true         # sdla: tell the BiLSTMs where each sentence stands in its document
shortcut: true                # sdla: a sentence's own vector adds to its emissions
document_window: 32           # sdla: a document with more sentences goes in windows of this many

# Training
init: null                    # an earlier run whose model to go on from
class_weight: null            # balanced, or weights by label, as {bug: 3}; null: all count alike
epochs: null                  # null: enough for min_steps, from min_epochs to max_epochs
min_steps: 500
min_epochs: 2
max_epochs: 20
stop_on: accuracy             # the dev score that chooses the epoch: accuracy or macro_f1
patience: 5                   # stop after this many epochs with no better dev score; null: never
dev_margin: 0.02              # keep the last epoch that is less than this below the best on dev
batch_size: 32                # sentences; for sdla, documents or windows
batch_tokens: 1600            # long texts go fewer to a batch, to about this; null: no limit; not sdla
optimizer: adamw              # adamw or rmsprop
learning_rate: 3.0e-3
encoder_learning_rate: 1.5e-4 # null: learning_rate
schedule: linear              # after the warm-up: linear (to zero) or constant
warmup: 0.1                   # the share of the steps over which the rate rises
epoch_decay: 1.0              # the rate is multiplied by this after each epoch
weight_decay: 0.01
adversarial: 0.0              # a fine-tuned transformer also learns from input moved this far uphill
clip_norm: 1.0                # the largest gradient norm of each module; null: no limit
report: true                  # write report.html, with its test of the attention
tensorboard: false            # write logs for TensorBoard in the run's folder
seed: 0
precision: auto               # auto, float32 or bfloat16
