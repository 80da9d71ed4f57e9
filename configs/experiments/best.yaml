title: The `best` recipe
about: >-
  `sscls train --config best --data NAME`. Time and peak memory are those of the whole command.
differs: >-
  The encoder is a fine-tuned e5-base-v2, which has BERT-base's size and is not made for biomedical text.
  Those runs have no clean-up, windows or distractors. On NICTA the recipe's probe prefers the ready-made encoder, and
  it becomes `best-abstracts`, which is the default's training. The other row has `--set rival=null`.
minutes: 95
scores: [accuracy, dev_accuracy, minutes, gigabytes]
settings: {report: true, clean_up: null, max_tokens: 128, distractors: 0.0}
variants:
  DARLM: {model: darlm}
  SDLA: {model: sdla, clean_up: [html], max_tokens: null}
  SDLA, e5-base-v2: {model: sdla, rival: null}
corpora:
  TREC:
    config: best
    settings: {data: trec}
    variants: [DARLM]
    paper: {DARLM: {accuracy: 96.0}}
  NICTA:
    config: best-abstracts
    settings: {data: nicta}
    variants: [SDLA]
    seeds: 3
    paper: {SDLA: {accuracy: 86.8}}
  NICTA, no other data:
    config: best
    settings: {data: nicta}
    variants: ["SDLA, e5-base-v2"]
