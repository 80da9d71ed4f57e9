"""Distillation: a student learns what a teacher makes of its texts, and of augmented ones."""
