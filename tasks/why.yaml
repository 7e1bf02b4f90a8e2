description: The odds behind a verdict, the verdict as A/B, and contrast.
items: 30
same_items_as: framing
framings: [verdict, ab-verdict, contrast]
