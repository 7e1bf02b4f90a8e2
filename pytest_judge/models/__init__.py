"""Models: what a name stands for, and how its file is obtained."""
