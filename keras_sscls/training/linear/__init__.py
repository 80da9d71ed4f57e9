"""Linear models before the first step: the probe, the baselines and the choice of encoder."""
