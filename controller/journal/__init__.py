"""The journal: storage, verification and export."""
