"""The table's procedure. Pure: time comes in as an argument."""
