"""Jobs on files that need no library."""
