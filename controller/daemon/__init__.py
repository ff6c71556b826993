"""The daemon: one table, from its devices through its journal to its broker and pages."""
