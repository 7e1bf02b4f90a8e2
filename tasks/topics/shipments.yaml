name: shipments
facts:
  orders: {kind: order-id, several: true}
  shipped: verb
  origin: &cities [Antwerp, Bergen, Bristol, Genoa, Hamburg, Leeds, Lisbon, Lyon, Madrid, Oslo, Prague, Vienna]
  destination: *cities
  date: date
swap: [origin, destination]
every_id: orders
wordings:
  - "Orders {orders} {shipped:were shipped|be shipped} from {origin} to {destination} on {date}."
  - "A shipment of orders {orders} {shipped:left|leave} {origin} for {destination} on {date}."
  - "On {date}, orders {orders} {shipped:were sent|be sent} to {destination} from {origin}."
  - "Orders {orders} {shipped:departed|depart} for {destination} from {origin} on {date}."
  - "The shipment to {destination} with orders {orders} {shipped:was dispatched|be dispatched} from {origin} on {date}."
  # These range widely in length, which hides an order left out.
  - "On {date}, {orders} {shipped:left|leave} {origin} for {destination}."
  - "{orders} {shipped:were sent|be sent} from {origin} to {destination} on {date}."
  - "A consignment containing the orders numbered {orders} {shipped:was dispatched|be dispatched} from {origin} to {destination} on {date}."
  - "On {date}, a consignment consisting of orders {orders} {shipped:departed|depart} from {origin} towards {destination}."
