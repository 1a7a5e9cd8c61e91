"""Exchange names with other photo programs."""
