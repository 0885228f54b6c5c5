# A day of deliveries: 100 drones fly from one depot to random addresses, and charge between trips.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T00:00:00Z
duration_s: 43200
zones:
  - {name: stadium, area: {center: {east_m: 700, north_m: 300}, radius_m: 250}}
flocks:
  - name: courier
    size: 1
    copies: 100
    stagger_s: 3
    home: {east_m: 0, north_m: 0}
    battery: {}
    trips: {to: {center: {east_m: 0, north_m: 0}, radius_m: 3000}, up_m: [50, 110]}
