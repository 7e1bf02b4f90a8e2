description: Can it pick the matching option, and can it give a verdict?
items: 24
framings: [pick, verdict]
