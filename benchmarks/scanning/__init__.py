"""The inputs and the peers of the suite `scan_speed`."""
