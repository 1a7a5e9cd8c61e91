"""Times of commands, calls and the page."""
