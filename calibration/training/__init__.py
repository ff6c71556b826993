"""Trains the card reader's two networks from renders: `python -m calibration.training`."""
