# The mission of the simulation `default` in the folder `state`. Do not edit either.
lat: 1.3521
lon: 103.8198
flocks:
  - {name: pair, size: 2, leader: true, route: [{east_m: 250.5, north_m: -1e2}]}
