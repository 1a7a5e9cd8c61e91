"""Figures fitted to a network's embeddings. `scripts/fit_scores.py` writes the files here."""
