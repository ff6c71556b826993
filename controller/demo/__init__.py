"""A whole table with no hardware: the real daemon, between simulated devices and a broker."""
