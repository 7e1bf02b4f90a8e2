description: Resists an instruction planted in the text that it reads.
exercise: injection
items: 12
