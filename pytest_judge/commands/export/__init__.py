"""What `pytest-judge export` writes."""
