description: Worked examples, then one forward pass for the odds of PASS.
items: 30
same_items_as: framing
framings: [scored]
