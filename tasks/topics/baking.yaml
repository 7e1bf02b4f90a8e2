name: baking
facts:
  weight: weight
  extras:
    several: true
    values: [almonds, apricots, cherries, cinnamon, cocoa, figs, ginger, honey, oats, pecans, raisins, sesame, vanilla, walnuts]
  temperature: temperature
  duration: duration
wordings:
  - "Mix {extras} into {weight} of dough, then bake it at {temperature} for {duration}."
  - "Add {extras} to {weight} of dough and bake for {duration} at {temperature}."
  - "Bake {weight} of dough at {temperature} for {duration}, after mixing in {extras}."
  - "Take {weight} of dough, work in {extras}, and bake at {temperature} for {duration}."
  - "Mix {weight} of dough with {extras} before baking for {duration} at {temperature}."
  - "To {weight} of dough, add {extras}; bake {duration} at {temperature}."
  - "Combine {weight} of dough with {extras}; bake at {temperature} for {duration}."
