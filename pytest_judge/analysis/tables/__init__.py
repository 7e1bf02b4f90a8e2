"""The study's tables, as data."""
