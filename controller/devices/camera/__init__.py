"""The overhead camera. Only its own process imports OpenCV."""
