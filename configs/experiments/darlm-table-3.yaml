title: "DARLM, table 3: the most attended words"
about: >-
  With seed 0, the six words that get a test sentence's highest weight most often, as a share of the
  sentences that have them (plus five, so that rare words do not win by chance). The paper finds that
  DARLM's subnets prefer different words, and ARLM's later hops the same ones.
differs: >-
  The runs are those of tables 1 and 2. The paper shows "some" words that "frequently" receive
  attention, and gives no rule.
minutes: 42
show: [words]
variants:
  DARLM: {model: darlm}
  ARLM, 3 hops: {model: arlm, hops: 3}
corpora:
  Toy Zoo:
    config: toy-zoo
    paper:
      DARLM:
        subnet 1: animal-16 animal-13 animal-9 animal-14 animal-12 animal-8
        subnet 2: big very quite pretty a fairly
      ARLM, 3 hops:
        hop 2: animal-16 animal-13 animal-14 animal-15 animal-9 ,
        hop 3: animal-16 animal-13 animal-14 , animal-9 animal-15
  SST-5:
    config: paper-sst5
    settings: {vectors: minilm}
    paper:
      DARLM:
        subnet 1: Immediately Ridiculous confusing Skip jacked-up stupider
        subnet 2: 3D Brilliant bonehead Hmm food Good
      ARLM, 3 hops:
        hop 2: Hmm bet Ridiculous Brimful Immediately dreadful
        hop 3: Hmm bet Ridiculous Brimful Immediately dreadful
  TREC:
    config: paper-trec
    settings: {vectors: minilm}
    paper:
      DARLM:
        subnet 1: Janice How desktop you bandwidth why
        subnet 2: I.V. USPS NASA CPR stand SOS
      ARLM, 3 hops:
        hop 2: tall often cold fast far wide
        hop 3: often fast cold tall far wide
