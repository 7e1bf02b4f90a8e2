"""Users' own pairs: a file becomes a grid, then a table, then items."""
