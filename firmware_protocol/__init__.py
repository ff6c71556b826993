"""Bytes to scanner messages and back, a module a device. No I/O, no baccarat."""
