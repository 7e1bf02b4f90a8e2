name: meetings
facts:
  chair: person
  chaired: verb
  subject: [budget, design, hiring, legal, marketing, pricing, research, safety, sales, training]
  room: [Birch, Cedar, Elm, Harbour, Maple, Oak, River, Summit, Willow]
  date: date
  time: time
wordings:
  - "{chair} {chaired:chaired|chair} the {subject} meeting in the {room} Room on {date} at {time}."
  - "On {date}, {chair} {chaired:led|lead} the {subject} meeting at {time} in the {room} Room."
  - "The {subject} meeting in the {room} Room at {time} on {date} {chaired:was chaired|be chaired} by {chair}."
  - "At {time} on {date}, {chair} {chaired:chaired|chair} the {room} Room's {subject} meeting."
  - "In the {room} Room, {chair} {chaired:ran|run} the {subject} meeting on {date} at {time}."
  - "{chair} {chaired:was|be} chair of the {subject} meeting at {time} on {date} in the {room} Room."
  - "On {date} at {time}, the {subject} meeting in the {room} Room {chaired:was led|be led} by {chair}."
