"""A simulated scanner and camera, and their faults."""
