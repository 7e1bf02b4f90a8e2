description: The verdicts of judgment, asked three ways.
items: 24
same_items_as: judgment
framings: [verdict, which-fact, fact-by-fact]
