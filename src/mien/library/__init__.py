"""The SQLite store, scanning, corrections, import and export."""
