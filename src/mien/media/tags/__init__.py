"""One reader per kind of metadata that names people."""
