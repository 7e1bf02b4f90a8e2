description: Lists the files that still fail after a patch.
exercise: file-names
items: 12
