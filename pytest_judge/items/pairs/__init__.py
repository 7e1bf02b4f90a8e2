"""Users' own pairs: a file gives rows, their columns give pairs, and labels make those items."""
