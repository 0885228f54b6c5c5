# A drone stops obeying, and flies straight through a no-fly zone and out of the airspace.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T00:00:00Z
duration_s: 120
airspace: {radius_m: 1000}
zones:
  - {name: airfield, area: {center: {east_m: 600, north_m: 0}, radius_m: 120}}
flocks:
  - {name: rogue, size: 1, start: {east_m: 0, north_m: 0}, route: [{east_m: 300, north_m: 0}], rules: {wander: 0}}
commands:
  - {at_s: 10, do: fail, what: flyaway}
