"""One tracker for each kind of device. Each turns its messages into readings, gaps and verdicts."""
