"""Recognise a shot in its edits, so that what was said of it follows."""
