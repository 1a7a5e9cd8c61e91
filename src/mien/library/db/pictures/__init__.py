"""The rows of pictures and their faces: boxes, vectors, portraits, and versions of a shot."""
