description: The picks of judgment, in a fixed rotation and shuffled.
items: 24
same_items_as: judgment
framings: [pick]
probe: fixed-order
