"""The pit view."""
