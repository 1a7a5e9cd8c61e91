"""The published methods, beside their baselines."""
