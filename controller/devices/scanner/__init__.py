"""The serial link to the scanner."""
