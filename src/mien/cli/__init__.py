"""The `mien` command. Each command is one public Python call."""
