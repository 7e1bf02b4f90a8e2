"""Judges that read a pair in one pass and give a score: sequence classifiers, on OpenVINO."""
