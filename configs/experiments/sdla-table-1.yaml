title: "SDLA, table 1: the main results"
about: >-
  The paper's recipe: a frozen encoder's [CLS] vector, and equation 6's product. Its "Sentence-F1" is
  accuracy, and its "Span-F1" is span precision. A lower Pk is better.
differs: >-
  The encoder is the plain BERT-base, where the paper's was also pretrained on PubMed (`--encoder`).
  The paper gives no number of epochs: we run 30, and the dev split chooses.
minutes: 12
scores: [accuracy, span_precision, span_f1, pk, dev_accuracy]
settings: {encoder: "hf://google-bert/bert-base-uncased"}
variants:
  SDLA: {}
corpora:
  NICTA:
    config: paper-nicta
    paper: {SDLA: {accuracy: 86.8, span_precision: 62.9, pk: 12.2}}
  PubMed 20k:
    config: paper-pubmed20k
    optional: true
    paper: {SDLA: {accuracy: 92.8, span_precision: 84.5, pk: 4.1}}
