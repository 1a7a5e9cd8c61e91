"""Bring the library up to date with the folders."""
