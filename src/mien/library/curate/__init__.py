"""Look after the library: audit it, adapt its model, and forget people."""
