title: "DARLM, table 2: Toy Zoo"
differs: >-
  The paper's table of sizes was never published, so our Toy Zoo is a reconstruction. It has a smaller
  recipe, with position embeddings and no dropout. Compare the rows with each other, and not with the
  paper's.
minutes: 8
variants:
  ARLM: {model: arlm}
  ARLM, 2 hops, last: {model: arlm, hops: 2}
  ARLM, 3 hops, last: {model: arlm, hops: 3}
  ARLM, 4 hops, last: {model: arlm, hops: 4}
  ARLM, 2 hops, average: {model: arlm, hops: 2, hop_pooling: avg}
  ARLM, 3 hops, average: {model: arlm, hops: 3, hop_pooling: avg}
  DARLM: {model: darlm}
corpora:
  Toy Zoo:
    config: toy-zoo
    paper:
      ARLM: {accuracy: 91.8}
      ARLM, 2 hops, last: {accuracy: 92.2}
      ARLM, 3 hops, last: {accuracy: 92.3}
      ARLM, 4 hops, last: {accuracy: 89.8}
      ARLM, 2 hops, average: {accuracy: 91.0}
      ARLM, 3 hops, average: {accuracy: 89.6}
      DARLM: {accuracy: 93.7}
