"""Measure a camera's path through a video, and smooth it."""
