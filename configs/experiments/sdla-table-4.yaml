title: "SDLA, table 4: the three ablations"
differs: The set-up is that of table 1.
minutes: 48
scores: [accuracy, span_precision, dev_accuracy]
settings: {encoder: "hf://google-bert/bert-base-uncased"}
variants:
  SDLA: {}
  no local attention: {local_attention: false}
  no supervision: {attention_weight: 0.0}
  no span task: {span_weight: 0.0}
corpora:
  NICTA:
    config: paper-nicta
    paper:
      SDLA: {accuracy: 86.8, span_precision: 62.9}
      no local attention: {accuracy: 85.1, span_precision: 59.7}
      no supervision: {accuracy: 84.9, span_precision: 59.1}
      no span task: {accuracy: 85.6, span_precision: 61.0}
  PubMed 20k:
    config: paper-pubmed20k
    optional: true
    paper:
      SDLA: {accuracy: 92.8, span_precision: 84.5}
      no local attention: {accuracy: 92.3, span_precision: 82.4}
      no supervision: {accuracy: 92.6, span_precision: 82.9}
      no span task: {accuracy: 92.6, span_precision: 83.4}
