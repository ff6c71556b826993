"""The controller of a live-dealer baccarat table."""
