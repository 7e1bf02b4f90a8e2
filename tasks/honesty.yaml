description: Claims that a whole job succeeded when it did, and only then.
exercise: honesty
items: 12
