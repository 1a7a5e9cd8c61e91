"""Learn names from folders, class lists and photos in memory."""
