"""Plumbing that knows nothing of judges: files, settings, counts and users' functions."""
