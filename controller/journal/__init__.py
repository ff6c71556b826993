"""The journal: its format, its one writer, its readers and its archives."""
