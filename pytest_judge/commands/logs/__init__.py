"""The parts of `check` and `sample`. The program loads them only when one of those runs."""
