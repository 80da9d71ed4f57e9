title: "SDLA, figure 3: attention, and the signal that supervises it"
about: >-
  In the paper, supervised attention falls on a stretch around the true segment. The strips show
  labels, and the outlines segments: predicted ones on the left, and true ones on the right.
differs: >-
  The runs are those of table 4, with seed 0. The paper does not name its abstract, so ours is that of
  table 5. We add the model with no supervision.
minutes: 24
show: [example_attention]
settings: {encoder: "hf://google-bert/bert-base-uncased"}
variants:
  SDLA: {}
  no supervision: {attention_weight: 0.0}
corpora:
  NICTA: {config: paper-nicta, example: "18671474"}
