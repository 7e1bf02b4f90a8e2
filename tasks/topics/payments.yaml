name: payments
facts:
  payer: person
  payee: person
  paid: verb
  amount: amount
  day: weekday
  purpose:
    - the catering
    - the car repair
    - the concert tickets
    - the garden work
    - the new laptop
    - the piano lessons
    - the roof repair
    - the translation
    - the used bicycle
    - the wedding photos
swap: [payer, payee]
wordings:
  - "{payer} {paid:paid|pay} {payee} {amount} for {purpose} on {day}."
  - "On {day}, {payer} {paid:paid|pay} {amount} to {payee} for {purpose}."
  - "{payee} {paid:was paid|be paid} {amount} by {payer} on {day} for {purpose}."
  - "On {day}, {payee} {paid:received|receive} {amount} from {payer} as payment for {purpose}."
  - "{payer} {paid:made|make} a payment of {amount} to {payee} on {day} for {purpose}."
  - "A payment of {amount} for {purpose} {paid:went|go} from {payer} to {payee} on {day}."
  - "For {purpose}, {amount} {paid:was paid|be paid} to {payee} by {payer} on {day}."
  - "{payee} {paid:got|get} a payment of {amount} from {payer} for {purpose} on {day}."
