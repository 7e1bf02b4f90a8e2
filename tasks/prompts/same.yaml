# The prompt of the scored framing, unless a task words its own. No topic's items can repeat it.
system: >-
  You compare a text with a reference, fact by fact: who did what to whom, and every name, number,
  date, time, unit, ID and list entry. Wording, order and the way a value is written do not
  matter. Reply PASS if every fact is the same, or FAIL if any fact is changed, missing or added.
template: |-
  Reference: {reference}
  Text: {text}
examples:
  - reference: The ferry leaves Bergen at 18:30 on 2025-06-09 with 240 passengers.
    text: On June 9, 2025, 240 passengers sail from Bergen on the 6:30 pm ferry.
    label: pass
  - reference: Ines Duarte lent Kofi Adeyemi three books on Sunday.
    text: On Sunday, Ines Duarte borrowed three books from Kofi Adeyemi.
    label: fail
  - reference: Tickets TK-4817, TK-2093 and TK-6650 were closed on 3 March 2024.
    text: On 2024-03-03, TK-6650, TK-4871 and TK-2093 were closed.
    label: fail
  - reference: Petra Lind sent Oskar Holm $1,250.00 for the rent on Wed.
    text: On Wednesday, Oskar Holm received 1250 dollars from Petra Lind for the rent.
    label: pass
  - reference: Simmer 1.2 kg of beans with garlic, thyme and onion for 1 hour 30 minutes.
    text: With onion, garlic and thyme, simmer 1200 grams of beans for 90 min.
    label: pass
  - reference: The night class in Hall B starts at 20:00 on 14 May 2026.
    text: On May 14, 2026, the night class starts at 10 pm in Hall B.
    label: fail
  - reference: Nora Vik checked page_loader.py on Fri and found twelve errors and 31 warnings.
    text: On Friday, Nora Vik's check of page_loader.py gave thirty-one warnings and 12 errors.
    label: pass
  - reference: Wash the towels, sheets, socks and shirts at 60 °C for 45 minutes.
    text: Wash the shirts, towels and socks for 45 minutes at 60 degrees Celsius.
    label: fail
  - reference: Parcels PK-305, PK-118 and PK-742 went from Turin to Ghent on 2026-01-20.
    text: On 20 January 2026, PK-742, PK-305 and PK-118 were sent to Ghent from Turin.
    label: pass
  - reference: Ali Demir reviewed mail_sender.py on Monday and left 8 comments.
    text: On Mon, Ali Demir left eight comments on mail_senders.py.
    label: fail
