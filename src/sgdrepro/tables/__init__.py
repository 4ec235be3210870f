"""A user's table, from a file to checked blocks of numbers."""
