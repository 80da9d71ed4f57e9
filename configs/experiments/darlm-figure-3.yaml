title: "DARLM, figure 3: attention, beside ARLM's"
about: >-
  In the paper's example ARLM stays on one wrong word for three hops, and DARLM's second subnet moves
  to an adverb.
differs: >-
  The runs are those of table 2, with seed 0. The paper chose its sentence, and ours is the first of
  the test split.
minutes: 3
show: [example_attention]
variants:
  DARLM: {model: darlm}
  ARLM, 3 hops: {model: arlm, hops: 3}
corpora:
  Toy Zoo: {config: toy-zoo, example: "1"}
