# The defaults that differ for multi-label data.
stop_on: micro_f1
