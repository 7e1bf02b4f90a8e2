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
  - "Once {weight} of dough is mixed with {extras}, bake it for {duration} at {temperature}."
  - "Start with {weight} of dough, add {extras}, and give it {duration} in the oven at {temperature}."
  - "Combine {weight} of dough with {extras}; bake at {temperature} for {duration}."
