"""Group, match, calibrate and audit: arrays in, labels out."""
