title: "DARLM, section 4.2: the subnets cut apart"
about: >-
  The second subnet gets no state from the first, and Φ is 1. The paper finds that their attention
  then hardly complements each other, and gives no figure. "Shared attention" is the weight that both
  put on the same words, the sum of the lesser of the two.
differs: The set-up is that of tables 1 and 2. The discriminator and the entropy term stay.
minutes: 45
scores: [accuracy, c1_accuracy, c2_accuracy, either_accuracy, attention_overlap, same_word]
settings: {model: darlm}
variants:
  DARLM: {}
  cut apart: {connected: false, beta_a: 1.0, beta_b: 1.0}
corpora:
  Toy Zoo: {config: toy-zoo}
  SST-5: {config: paper-sst5, settings: {vectors: minilm}}
  TREC: {config: paper-trec, settings: {vectors: minilm}}
