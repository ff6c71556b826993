"""What every page and server shares."""
