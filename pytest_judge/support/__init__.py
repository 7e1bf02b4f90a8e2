"""Plumbing that knows nothing of judges: files, settings files and users' functions."""
