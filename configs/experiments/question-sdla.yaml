title: Does SDLA's supervised attention beat the model without it?
about: >-
  The encoder is a frozen MiniLM. Within a pair, the models have the same seed, batches and training
  settings.
differs: >-
  The paper gives one figure for each model. "Paper's recipe" is that of table 1, with equation 6's
  product, but over the mean vector of MiniLM's fifth block. "Frozen" is our default with `--encoder minilm --freeze`,
  less its clean-up and its windows of tokens.
minutes: 85
seeds: 3
settings: {clean_up: null, max_tokens: 128}
show: [scores, paired]
scores: [accuracy, span_precision, pk]
variants:
  SDLA: {}
  no supervision: {attention_weight: 0.0}
  no local attention: {local_attention: false}
corpora:
  NICTA, paper's recipe: {config: paper-nicta, settings: {pooling: mean, encoder_depth: 0.83}}
  NICTA, frozen: {settings: {data: nicta, model: sdla, freeze: true}}
