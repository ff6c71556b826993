"""The report on a shift or a shoe: one HTML file, with no script and nothing to fetch."""
