"""From pixels to faces: detect, align, rate and embed."""
