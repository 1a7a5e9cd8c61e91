"""Find, align and embed faces; model files."""
