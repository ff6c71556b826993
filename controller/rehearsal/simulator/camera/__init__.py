"""A rendered table: live behind a simulated network camera, or filmed to a video file."""

from controller.rehearsal.simulator.camera.live import SimulatedCamera

__all__ = ["SimulatedCamera"]
