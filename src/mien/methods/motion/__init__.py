"""Motion segmentation, and the camera path that stabilising smooths."""
