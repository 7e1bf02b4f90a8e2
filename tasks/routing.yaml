description: Chooses the right worker for a request.
exercise: routing
items: 12
