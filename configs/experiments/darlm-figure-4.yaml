title: "DARLM, figure 4: stability"
about: Equation 18 by epoch, with seed 0. In the paper each curve comes close to 1.
differs: >-
  The runs are those of tables 1 and 2. A sentence's subnet is judged in its training step, with
  dropout on. The paper keeps its discriminator from always picking one subnet, without saying how,
  and we do not.
minutes: 22
show: [stability]
variants:
  DARLM: {model: darlm}
corpora:
  Toy Zoo: {config: toy-zoo}
  SST-5: {config: paper-sst5, settings: {vectors: minilm}}
  TREC: {config: paper-trec, settings: {vectors: minilm}}
