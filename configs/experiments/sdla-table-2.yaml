title: "SDLA, tables 2 and 3: spans by label"
about: >-
  "True length" is the mean number of sentences in the test split's spans. The paper's
  "Span-F1" stands beside our precision, as in table 1.
differs: The runs are those of table 1. The paper does not say which split its lengths come from.
minutes: 12
show: [spans]
settings: {encoder: "hf://google-bert/bert-base-uncased"}
variants:
  SDLA: {}
corpora:
  NICTA:
    config: paper-nicta
    paper:
      SDLA:
        {background: 60.8, background length: 2.8, other: 35.4, other length: 2.6,
         intervention: 49.0, intervention length: 1.3, study design: 71.4, study design length: 1.0,
         population: 77.6, population length: 1.1, outcome: 64.4, outcome length: 5.2}
  PubMed 20k:
    config: paper-pubmed20k
    optional: true
    paper:
      SDLA:
        {BACKGROUND: 67.1, BACKGROUND length: 2.6, OBJECTIVE: 74.4, OBJECTIVE length: 1.5,
         METHODS: 89.3, METHODS length: 4.1, RESULTS: 85.7, RESULTS length: 4.2,
         CONCLUSIONS: 93.2, CONCLUSIONS length: 1.8}
