"""Short functions: to be written, or to be reviewed."""
