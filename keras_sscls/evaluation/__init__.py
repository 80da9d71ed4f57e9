"""How good a model is: its scores on labelled data, its calibration and its report."""
