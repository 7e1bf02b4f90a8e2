description: The same items as a verdict, and as a choice whose pick implies one.
items: 30
framings: [verdict, choice]
