"""Generated items: typed facts, put into the wordings of a topic."""
