"""Deciding: all that a deployed checker runs. Certification tests the very same code."""
