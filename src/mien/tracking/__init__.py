"""Follow faces through video files and live frames."""
