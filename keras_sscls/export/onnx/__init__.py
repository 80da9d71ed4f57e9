"""The prediction graph as ONNX: in a run folder, in the cache, and as an export."""
