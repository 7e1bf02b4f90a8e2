"""The audit: whether a task can be solved without comparing facts."""
