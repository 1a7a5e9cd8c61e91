"""Photos of every format to upright RGB arrays."""
