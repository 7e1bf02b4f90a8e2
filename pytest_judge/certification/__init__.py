"""Certification: choose a checker on calibration items, then test that one on fresh items."""
