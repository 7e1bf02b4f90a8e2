"""Questions: a task's items, put to a judge in a framing and an option order."""
