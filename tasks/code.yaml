description: Writes a short Python function, which hidden tests check in a sandbox.
exercise: code
items: 12
