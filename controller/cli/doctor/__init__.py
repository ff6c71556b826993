"""Setting a table up, and finding what is wrong with one."""
