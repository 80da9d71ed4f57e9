title: "SDLA, table 5: an example"
about: >-
  The paper's own abstract, on tizanidine, with seed 0. "Base" has the BiLSTMs and the CRF alone. The
  paper shows the first seven sentences.
differs: The set-up is that of table 1.
minutes: 24
show: [example_labels]
settings: {encoder: "hf://google-bert/bert-base-uncased"}
variants:
  Base: {local_attention: false, span_weight: 0.0}
  SDLA: {}
corpora:
  NICTA:
    config: paper-nicta
    example: "18671474"
    paper:
      Base: {labels: "background, background, background, background, background, background, other"}
      SDLA: {labels: "background, background, background, other, other, other, other"}
