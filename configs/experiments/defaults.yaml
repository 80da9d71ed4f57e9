title: The defaults, beside a pooled head
about: >-
  `sscls train --data NAME`, and a plain head on the same encoder, which reads each sentence alone:
  `--model pooled --set probe=false`. Time and peak memory are those of the whole command.
differs: >-
  DARLM fine-tunes `e5-half`, where its paper has GloVe. It is named here, which saves the 5 s of choosing it. SDLA fine-tunes the encoder of
  `pretrained:abstracts`, which its probe chooses on both corpora and is named here too. **That figure uses other data**: 3,980 abstracts, of which none is in either corpus.
  The rows with MiniLM have none. SDLA's paper has a frozen BERT-base that was pretrained on PubMed. The splits of SUBJ and MR are our own.
minutes: 110
scores: [accuracy, dev_accuracy, minutes, gigabytes]
settings: {report: true}
variants:
  DARLM: {model: darlm}
  SDLA: {model: sdla}
  pooled: {model: pooled, probe: false}
corpora:
  TREC:
    settings: {data: trec}
    variants: [DARLM, pooled]
    seeds: 3
    paper: {DARLM: {accuracy: 96.0}}
  SST-5:
    settings: {data: sst5}
    variants: [DARLM, pooled]
    paper: {DARLM: {accuracy: 48.8}}
  SUBJ:
    settings: {data: subj}
    variants: [DARLM, pooled]
    paper: {DARLM: {accuracy: 94.1}}
  MR:
    settings: {data: mr}
    variants: [DARLM, pooled]
    paper: {DARLM: {accuracy: 83.2}}
  NICTA:
    settings: {data: nicta, encoder: "pretrained:abstracts"}
    variants: [SDLA]
    seeds: 3
    paper: {SDLA: {accuracy: 86.8}}
  NICTA, MiniLM:
    settings: {data: nicta, encoder: minilm}
    variants: [SDLA, pooled]
    seeds: 3
  CSAbstruct:
    settings: {data: csabstruct, encoder: "pretrained:abstracts"}
    variants: [SDLA]
  CSAbstruct, MiniLM:
    settings: {data: csabstruct, encoder: minilm}
    variants: [SDLA, pooled]
