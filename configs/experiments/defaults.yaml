title: The defaults, beside a plain head
about: >-
  `sscls train --data NAME`, and `--model pooled` on the same encoder, which reads each sentence alone.
  Time and peak memory are those of the whole command.
differs: >-
  DARLM fine-tunes `e5-half`, where its paper has GloVe. SDLA fine-tunes MiniLM, where its paper has a frozen
  BERT-base that was pretrained on PubMed. The splits of SUBJ and MR are our own.
minutes: 150
scores: [accuracy, dev_accuracy, minutes, gigabytes]
settings: {report: true}
variants:
  DARLM: {model: darlm}
  SDLA: {model: sdla}
  pooled: {model: pooled}
corpora:
  TREC:
    settings: {data: trec}
    variants: [DARLM, pooled]
    seeds: 3
    paper: {DARLM: {accuracy: 96.0}}
    target: {DARLM: {accuracy: 96.5}}
  SST-5:
    settings: {data: sst5}
    variants: [DARLM, pooled]
    paper: {DARLM: {accuracy: 48.8}}
    target: {DARLM: {accuracy: 50.0}}
  SUBJ:
    settings: {data: subj}
    variants: [DARLM, pooled]
    paper: {DARLM: {accuracy: 94.1}}
    target: {DARLM: {accuracy: 95.5}}
  MR:
    settings: {data: mr}
    variants: [DARLM, pooled]
    paper: {DARLM: {accuracy: 83.2}}
    target: {DARLM: {accuracy: 84.5}}
  NICTA:
    settings: {data: nicta, encoder: minilm}
    variants: [SDLA, pooled]
    seeds: 3
    paper: {SDLA: {accuracy: 86.8}}
    target: {SDLA: {accuracy: 85.0}}
  CSAbstruct:
    settings: {data: csabstruct, encoder: minilm}
    variants: [SDLA, pooled]
    target: {SDLA: {accuracy: 81.0}}
