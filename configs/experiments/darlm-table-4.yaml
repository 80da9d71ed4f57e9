title: "DARLM, table 4: the components"
about: The paper finds the whole model above each of its subnets.
differs: >-
  The runs are those of tables 1 and 2. The paper does not define its discriminator's score. Ours is
  how often it picks the subnet that gives the true label more.
minutes: 22
scores: [c1_accuracy, c2_accuracy, discriminator_accuracy, accuracy, c2_share]
variants:
  DARLM: {model: darlm}
corpora:
  Toy Zoo:
    config: toy-zoo
    paper:
      DARLM: {c1_accuracy: 91.3, c2_accuracy: 8.7, discriminator_accuracy: 94.5, accuracy: 93.7}
  SST-5:
    config: paper-sst5
    settings: {vectors: minilm}
    paper:
      DARLM: {c1_accuracy: 47.3, c2_accuracy: 35.1, discriminator_accuracy: 51.0, accuracy: 48.8}
  TREC:
    config: paper-trec
    settings: {vectors: minilm}
    paper:
      DARLM: {c1_accuracy: 95.6, c2_accuracy: 70.2, discriminator_accuracy: 96.4, accuracy: 96.0}
