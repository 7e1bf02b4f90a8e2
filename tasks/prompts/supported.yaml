# The prompt of the scored framing under `supported`. No topic's items can repeat it.
system: >-
  You check a text against a reference, claim by claim: who did what to whom, and every name,
  number, date, time, unit and ID. The text may leave facts out, and wording does not matter. Reply
  PASS if the reference states all that the text claims, or FAIL if any claim is changed or added.
template: |-
  Reference: {reference}
  Text: {text}
examples:
  - reference: The ferry leaves Bergen at 18:30 with 240 passengers. It calls at Stavanger overnight.
    text: The ferry sails from Bergen at 6:30 pm.
    label: pass
  - reference: Ines Duarte lent Kofi Adeyemi three books on Sunday. They are due back in May.
    text: Ines Duarte borrowed three books from Kofi Adeyemi.
    label: fail
  - reference: The Harbour Museum opened in 1987 and holds 400 ship models.
    text: The Harbour Museum, which has 400 ship models, is the largest in the country.
    label: fail
  - reference: Refunds are paid within 14 days, to the card that was used. Gift cards are not refunded.
    text: You cannot get a refund on a gift card.
    label: pass
  - reference: Simmer 1.2 kg of beans with garlic, thyme and onion for 1 hour 30 minutes.
    text: Simmer the beans with onion and garlic for 90 min.
    label: pass
  - reference: Revenue rose 8% to $2.4 million in the third quarter, while costs fell slightly.
    text: Third-quarter revenue fell to $2.4 million.
    label: fail
  - reference: Nora Vik, a Norwegian chemist, won the Holm Prize in 2011 for her work on batteries.
    text: Nora Vik won a prize for her battery research.
    label: pass
  - reference: The night class in Hall B starts at 20:00. Bring a pencil.
    text: The night class starts at 8 pm in Hall B. It is free for students.
    label: fail
  - reference: Parcels PK-305, PK-118 and PK-742 went from Turin to Ghent on 2026-01-20.
    text: PK-742 and PK-305 were sent to Ghent. They left on 20 January 2026.
    label: pass
  - reference: Ali Demir reviewed mail_sender.py on Monday and left 8 comments. Petra Lind merged it.
    text: Ali Demir left five comments on mail_sender.py.
    label: fail
