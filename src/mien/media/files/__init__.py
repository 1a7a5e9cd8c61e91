"""Walk folders, and write files without losing any."""
