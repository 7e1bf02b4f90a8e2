description: Does a function meet its description, or has it one planted fault?
exercise: code-review
items: 30
framings: [verdict, choice]
