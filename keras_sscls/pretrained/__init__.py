"""Pretrained weights from elsewhere, found and checked before TensorFlow is imported."""
