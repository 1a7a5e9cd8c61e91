"""Face recognition from a few examples of each person."""
