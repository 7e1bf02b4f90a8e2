"""Benchmarks. docs/performance.md has their commands and their current figures."""
