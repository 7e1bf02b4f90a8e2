"""Measure, gate and certify the small models that check other models' output."""
