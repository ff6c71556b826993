"""The table's side of the broker."""
