"""Jobs that write a picture or a video."""
