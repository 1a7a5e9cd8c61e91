"""Follow a patch from one frame to the next."""
