"""Faces and motion in videos, and hiding faces."""
