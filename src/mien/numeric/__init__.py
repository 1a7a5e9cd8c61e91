"""Array helpers that several layers share."""
