"""The table's scanner and camera."""
