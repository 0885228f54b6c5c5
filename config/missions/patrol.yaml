# A patrol that flies laps, a delivery with the platform's own id, and background traffic.
origin:
  lat: 1.2806
  lon: 103.8636
  alt_m: 5
  alt_ref: msl # alt_m is above sea level, not the ellipsoid

seed: 7 # another seed gives another flight
start_time: 2027-01-01T08:00:00+08:00 # left out, it is now
duration_s: 240
min_separation_m: 5 # guaranteed between any two drones

airspace:
  floor_m: 40
  ceiling_m: 140

flocks:
  - name: patrol
    size: 12
    start: {east_m: -300, north_m: -200, up_m: 60}
    route: # a Place without up_m keeps the height of the one before
      - {east_m: 300, north_m: -200}
      - {east_m: 300, north_m: 200, up_m: 110}
      - {east_m: -300, north_m: 200}
      - {east_m: -300, north_m: -200, up_m: 60}
    at_end: loop

  - name: delivery
    ids: [PARCEL-0042] # one id, so one drone
    properties: {operator: test, priority: 2} # comes back as `user` on its Features
    speed_mps: 20 # the top speed rises to hold it
    start: {lat: 1.2710, lon: 103.8560, up_m: 90}
    route:
      - {lat: 1.2900, lon: 103.8720}
    at_end: despawn

  - name: traffic
    size: 8
    copies: 5 # traffic-1 to traffic-5, placed by the seed; with no route, they roam
    rules: {wander: 2}
