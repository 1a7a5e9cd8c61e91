"""Enrol people, and name them in new files."""
