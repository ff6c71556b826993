"""Answering an auditor from the journal, and looking after it: backups and archives."""
