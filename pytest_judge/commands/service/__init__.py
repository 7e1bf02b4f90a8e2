"""The HTTP service of `pytest-judge serve`. Only this needs the `serve` extra."""
