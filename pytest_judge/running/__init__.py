"""Running: each distinct request is answered once, from the store or by its engine."""
