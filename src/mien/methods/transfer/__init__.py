"""Adapt an embedding to hard faces by multi-task training."""
