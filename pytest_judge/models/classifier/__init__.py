"""Sequence classifiers, converted once into a folder that OpenVINO runs."""
