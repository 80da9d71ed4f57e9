# The defaults that differ for a model that does not start from a linear probe.
# A head that starts at random needs more steps. This gives TREC 4 epochs and MR 2.
min_steps: 500
ample_rows: null
patience: 5
# So many steps are too dear to take twice.
refit_rows: 0
# With a lower rate, it underfits data with many labels.
learning_rate: 3.0e-3
