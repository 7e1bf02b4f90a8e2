"""Bounds, times and p-values, rounded so that they do not mislead."""

import math


def interval(bounds: tuple[float, float], target: float) -> str:
    shown = []
    for bound in bounds:
        rounded = round(100 * bound)
        # 28 of 28 has a lower bound of 89.85%, which must not read as reaching 90%, or all.
        misleads = any(bound < mark <= rounded / 100 for mark in (target, 1))
        shown.append(math.floor(1000 * bound) / 10 if misleads else rounded)
    return f"{shown[0]}-{shown[1]}%"


def seconds(value: float) -> str:
    """Two digits at least, down to a millisecond."""
    if value < 0.001:
        return "<0.001"
    return f"{value:.{3 if value < 0.1 else 2 if value < 1 else 1 if value < 1000 else 0}f}"


def p_value(value: float | None) -> str:
    assert value is not None
    if value < 0.0001:
        return "p < 0.0001"
    return f"p = {value:.1g}" if value < 0.01 else f"p = {value:.{3 if value < 0.1 else 2}f}"
