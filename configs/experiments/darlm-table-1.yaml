title: "DARLM, table 1: accuracy on four corpora"
about: Each model trains for 30 epochs, and the dev split chooses one.
differs: >-
  The embeddings start from MiniLM's word pieces, uncased and 384 wide, and not from GloVe
  (`--vectors`). TREC and SST-5 have the settings of the authors' code, which differ from the paper's
  text in the windows, batch normalization, Beta shape, batch size, rate and clipping, and halve
  equation 14. SUBJ and MR have those of the text, with b and λ untuned. Their splits, and TREC's dev
  split, are our own. ARLM-Multi has 3 hops, where the paper reports its best number.
minutes: 135
settings: {vectors: minilm}
variants:
  ARLM-Single: {model: arlm}
  ARLM-Multi: {model: arlm, hops: 3}
  DARLM: {model: darlm}
corpora:
  SST-5:
    config: paper-sst5
    paper: {ARLM-Single: {accuracy: 46.2}, ARLM-Multi: {accuracy: 47.8}, DARLM: {accuracy: 48.8}}
  TREC:
    config: paper-trec
    paper: {ARLM-Single: {accuracy: 93.2}, ARLM-Multi: {accuracy: 93.8}, DARLM: {accuracy: 96.0}}
  SUBJ:
    config: paper-subj
    paper: {ARLM-Single: {accuracy: 92.5}, ARLM-Multi: {accuracy: 93.2}, DARLM: {accuracy: 94.1}}
  MR:
    config: paper-mr
    paper: {ARLM-Single: {accuracy: 80.8}, ARLM-Multi: {accuracy: 81.4}, DARLM: {accuracy: 83.2}}
