"""One reader per family of photo formats. Each parses a header and says how to get the pixels."""
