"""Public sets of labelled faces, laid out as photos."""
