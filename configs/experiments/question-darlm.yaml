title: Does DARLM's second subnet beat ARLM and a pooled head?
about: >-
  Within a pair, the models have the same seed, encoder, batches and training settings.
differs: >-
  The paper does not name its significance test, and has no pooled head. "Paper's
  recipe" is the set-up of table 1, "fine-tuned" is our default less its probe, clean-up, windows and distractors, and "frozen" is that with
  `--encoder minilm --freeze`.
minutes: 120
seeds: 3
settings: {clean_up: null, max_tokens: 128, distractors: 0.0}
show: [scores, paired]
scores: [accuracy, c1_accuracy, c2_share]
variants:
  DARLM: {model: darlm}
  ARLM: {model: arlm}
  pooled: {model: pooled}
corpora:
  TREC, paper's recipe: {config: paper-trec, settings: {vectors: minilm}}
  TREC, fine-tuned: {settings: {data: trec, report: true, probe: false}}
  SST-5, frozen: {settings: {data: sst5, encoder: minilm, freeze: true, probe: false}}
