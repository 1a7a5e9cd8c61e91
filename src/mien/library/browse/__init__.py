"""Read the library: lists, searches and pages."""
