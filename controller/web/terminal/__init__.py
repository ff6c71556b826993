"""The players' terminal."""
