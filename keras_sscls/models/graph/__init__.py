"""The prediction graph: from token ids to final numbers, in `keras.ops`.

An engine runs it, and an export is a trace of it. So whatever decides an answer is written here,
in a file for each task.
"""
