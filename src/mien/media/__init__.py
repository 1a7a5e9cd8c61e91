"""Files to arrays and back: photos, videos, and face regions in metadata."""
