title: "DARLM, figure 5: the weight λ of the entropy term"
about: >-
  The paper finds that accuracy drops at λ = 0, where the second subnet is never chosen, and that
  TREC wants a positive λ and SST a negative one. Its text gives no figures.
differs: The set-up is that of table 1. Toy Zoo is left out.
minutes: 100
show: [sweep, scores]
scores: [accuracy, dev_accuracy, c1_accuracy, c2_share]
settings: {vectors: minilm}
variants:
  λ = -0.7: {entropy_weight: -0.7}
  λ = -0.3: {entropy_weight: -0.3}
  λ = 0: {entropy_weight: 0.0}
  λ = 0.5: {entropy_weight: 0.5}
  λ = 1: {entropy_weight: 1.0}
corpora:
  SST-5: {config: paper-sst5}
  TREC: {config: paper-trec}
