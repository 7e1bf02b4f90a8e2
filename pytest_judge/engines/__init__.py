"""Engines: requests in, replies streamed out."""
