"""The journal's copy in PostgreSQL, and who holds a table."""
