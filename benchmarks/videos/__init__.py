"""Clips with known answers, and measures for them."""
