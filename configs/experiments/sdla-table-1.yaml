title: "SDLA, table 1: the main results"
about: >-
  The encoder's [CLS] vector, frozen as in the authors' code, and equation 6's product. The paper's
  "Sentence-F1" is accuracy, and that code's "Span-F1" is span precision. A lower Pk is better.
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
