description: Does an answer change when it is computed in another batch?
items: 30
same_items_as: framing
framings: [verdict, choice]
probe: asked-alone
