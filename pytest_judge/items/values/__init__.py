"""The one parser of values, for the baselines, the mutations and the graders."""
