"""Analysis: graded results in, numbers out. Nothing here prints or draws."""
