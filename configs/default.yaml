# Every setting, with its default. Change one with --set KEY=VALUE, or several with --config FILE.
# multi-label.yaml overrides these for such data, no-probe.yaml for a model with no `probe`,
# sdla.yaml for `model: sdla`, words.yaml for `encoder: words`, and taught.yaml where `words`
# is distilled: with no sdla, vectors or `teacher_copies: 0`, on data that is not huge.
# `sscls distill` has student.yaml, over cnn.yaml for the student's encoder.
# A comment beside a setting says what it does. One above it says why, from scores on dev data.

# Data
data: []                      # a built-in dataset, or files
dev: null                     # the data that chooses the epoch; null: part of `data`
test: null                    # data to score at the end
dev_fraction: 0.1             # how much of `data` that part is; 0: none
# The dev part is then worth more than the time of a second training.
refit_rows: 2000              # up to this many sentences, train again with that part too
format: null                  # these eight are the flags of the same names; null: guess
encoding: null
sheet: null
text_column: []
label_column: null
id_column: null
several_labels: null          # all: train a multi-label model
headings: null
clean_up: [html, quotes]      # read HTML as the text that it shows, and drop quoted replies

# Encoder
# e5-half costs what minilm does, and beats it on sentiment (84.5 to 79.4 on a sample of MR), but
# loses on intents. All of e5-small-v2 may gain a point, at half the speed. Unless it is stated,
# English gets the one of the two whose probe scores better, and other text multilingual or words.
encoder: e5-half              # e5-half, minilm, multilingual, words, hf://OWNER/NAME or a folder
vectors: null                 # words: start the embeddings from a file of vectors, or from minilm's
freeze: false                 # freeze all the pretrained weights
# Training them costs time, for no clear gain.
freeze_tables: true           # freeze a transformer's token and position embeddings, with their norm
# One block of six saves time and keeps a full fine-tune's accuracy. Two cost accuracy on MR.
freeze_blocks: 0.17           # and this share of its blocks, from the bottom; never the last
encoder_depth: 1.0            # the share of a transformer's blocks to keep, from the bottom
max_tokens: null              # the most that the encoder reads at once; null: 64, 128 or 256, by the data
token_limit: null             # where a text is cut; null: at max_tokens if that is stated, or else at 8192
encoder_dropout: 0.1
# Masking 0.15 gained on none of DARLM's four corpora.
token_dropout: 0.0            # the share of tokens masked in training; none from a frozen transformer
vocabulary_size: 8000         # words: pieces to learn, or a vectors file's words beyond the data's; cnn: to keep
min_texts: 3                  # words and cnn: a piece must be in this many distinct texts, so rare names stay out
embedding_size: 128           # words and cnn: the embeddings' width, unless vectors set it
lowercase: true               # words: unless vectors set it
# They made `words` worse.
positions: false              # words: add position embeddings, unless frozen
pair_buckets: 0               # words: add bigram embeddings, hashed into this many rows
teacher_copies: 0             # words (not sdla) and cnn: augmented samples for each text, for distillation
teacher: null                 # cnn: the run that it is distilled from, which `sscls distill` sets
unlabelled: []                # cnn: files of more texts for the teacher to label
unlabelled_reading: {}        # cnn: the flags for reading those, as {text_column: [body]}
channels: 128                 # cnn: the filters of each convolution

# Model
model: null                   # darlm, arlm, pooled or sdla; null: sdla for documents, or else darlm
probe: true                   # not sdla: start from a logistic regression on the frozen encoder
windows: [1, 2, 3]            # the shared memory's convolutions
filters: 100                  # for each window
batch_norm: true
units: 300                    # the size of each subnet and of the discriminator, or of each LSTM
# The paper's 0.5 underfits data with many labels.
dropout: 0.2                  # on the memory and on each subnet's output, or around each BiLSTM
init_range: null              # start the head's weights uniformly within ± this; null: Glorot
# The Beta shape, discriminator_weight and clip_norm are not tuned.
beta_a: 1.0                   # darlm: a and b of equation 12
beta_b: 3.0
# The authors' 0.5 did no better, nor did `detach: true` or `batch_norm: false`.
entropy_weight: 0.1           # darlm: λ of equation 17
discriminator_weight: 1.0     # darlm: the weight of equation 14
detach: false                 # darlm: stop the gradient through Φ and the discriminator's targets
connected: true               # darlm: the second subnet starts from the first one's state
hops: 1                       # arlm
hop_pooling: last             # arlm: last or avg
pooling: mean                 # pooled and sdla: mean or cls
heads: 0                      # pooled: above 0, so many heads of attention pool the words instead
local_attention: true         # sdla: false leaves the BiLSTMs and the CRF
# Under the paper's product, a sentence outside the window can still take attention.
window_form: log              # sdla: add log M_a to the scores, or take equation 6's product
project_values: true          # sdla: use W^H of equation 7
attention_weight: 0.3         # sdla: λ_att of equation 13
span_weight: 0.3              # sdla: λ_span
# So that the position weighs the same with every encoder.
sentence_norm: true           # sdla: layer-normalize the sentence vectors
# A window of a long document cannot see where it stands in the whole.
sentence_places: true         # sdla: add each sentence's position in its document to its vector
# So that the encoder learns from the first step.
shortcut: true                # sdla: a sentence's own vector adds to its emissions
pico: false                   # sdla: also learn POPULATION, INTERVENTION and OUTCOME from abstracts' finer headings
# Attention and spans cost the square of this.
document_window: 32           # sdla: a document with more sentences goes in windows of this many
shorten: 0.0                  # sdla: the share of the documents that an epoch reads less some segments and sentences

# Training
init: null                    # an earlier run to warm-start from
class_weight: null            # balanced, or weights by label, as {bug: 3}; null: all count alike
# With none, small talk before a request costs a CLINC model two thirds of its accuracy.
distractors: 0.1              # not sdla: the share of the texts that an epoch also reads in a letter; more if few
epochs: null                  # null: enough for min_steps, from min_epochs to max_epochs
min_steps: 150
min_epochs: 2
max_epochs: 20
ample_rows: 1000              # a label; each tenfold fewer adds 2 epochs; null: min_steps alone
stop_on: accuracy             # the dev score that chooses the epoch: accuracy, macro_f1 or (multi-label) micro_f1
patience: null                # stop after this many epochs with no better dev score; null: never
# A small dev set can favour an early epoch by chance. 0.02 is about two standard errors of TREC's.
dev_margin: 0.02              # keep the last epoch that is less than this below the best on dev, or 3 texts
batch_size: 32                # sentences; for sdla, documents or windows
batch_tokens: 1600            # long texts go fewer to a batch, to about this; null: no limit; not sdla
optimizer: adamw              # adamw or rmsprop
learning_rate: 1.0e-3
# Neither half nor double gained. wide.yaml has that of an encoder of BERT-base's size.
encoder_learning_rate: 1.5e-4 # null: learning_rate
schedule: linear              # after the warm-up: linear (to zero) or constant
warmup: 0.1                   # the share of the steps over which the rate rises
epoch_decay: 1.0              # the rate is multiplied by this after each epoch
weight_decay: 0.01
# Off, since it doubles a step's time. On MR, 0.01 gains 0.9 points (standard error 0.4); 0.04 loses.
adversarial: 0.0              # the size of a fine-tuned transformer's adversarial perturbation
clip_norm: 1.0                # the largest gradient norm of each module; null: no limit
report: true                  # write report.html, with its test of the attention
baselines: true               # score a TF-IDF SVM and the frozen encoder's probe on the same splits
folds: null                   # first cross-validate in this many folds, with a training for each
tensorboard: false            # write logs for TensorBoard in the run's folder
seed: 0
precision: auto               # auto, float32 or bfloat16
