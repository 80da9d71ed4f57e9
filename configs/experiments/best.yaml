title: The `best` recipe
about: >-
  `sscls train --config best --data NAME`. Time and peak memory are those of the whole command.
differs: >-
  The encoder is a fine-tuned e5-base-v2, which has BERT-base's size and is not made for biomedical text.
minutes: 25
scores: [accuracy, dev_accuracy, minutes, gigabytes]
settings: {report: true}
variants:
  DARLM: {model: darlm}
  SDLA: {model: sdla}
corpora:
  TREC:
    config: best
    settings: {data: trec}
    variants: [DARLM]
    paper: {DARLM: {accuracy: 96.0}}
  NICTA:
    config: best
    settings: {data: nicta}
    variants: [SDLA]
    paper: {SDLA: {accuracy: 86.8}}
