description: Gives back a date, time, size, number or name from a note, in any spelling.
exercise: values
items: 12
