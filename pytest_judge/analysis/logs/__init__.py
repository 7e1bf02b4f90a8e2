"""What a checker's verdicts on a log say about its wrong texts."""
