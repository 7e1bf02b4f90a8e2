"""Reading the verdict or the choice in a judge's reply."""
