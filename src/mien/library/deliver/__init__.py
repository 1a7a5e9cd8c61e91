"""Take results out of the library as files."""
