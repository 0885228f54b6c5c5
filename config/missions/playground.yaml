# Two Vs fly laps in the wind, around two ordinary flocks. Turn the wind down, and the Vs dissolve.
origin: {lat: 1.2834, lon: 103.8607}
seed: 3
sample_hz: 5
wind: {from_deg: 80, speed_mps: 8}
airspace: {floor_m: 40, ceiling_m: 110, radius_m: 480}

flocks:
  - name: geese
    size: 21
    color: orange
    rules: {slipstream: 1}
    start: {east_m: -300, north_m: -170, up_m: 80}
    route:
      - {east_m: 260, north_m: -170}
      - {east_m: 260, north_m: 170}
      - {east_m: -260, north_m: 170}
      - {east_m: -260, north_m: -170}
    at_end: loop

  - name: cranes
    size: 15
    color: pink
    rules: {slipstream: 1}
    start: {east_m: 300, north_m: 170, up_m: 90}
    route:
      - {east_m: -260, north_m: 170}
      - {east_m: -260, north_m: -170}
      - {east_m: 260, north_m: -170}
      - {east_m: 260, north_m: 170}
    at_end: loop

  - name: starlings
    size: 110
    color: blue
    start: {east_m: -260, north_m: 40, up_m: 70}
    route: [{east_m: 240, north_m: 10}, {east_m: -240, north_m: -10}]
    at_end: loop

  - name: swifts
    size: 40
    color: green
    start: {east_m: 200, north_m: -60, up_m: 60}
    route: [{east_m: 0, north_m: 260}, {east_m: -200, north_m: -60}, {east_m: 200, north_m: -60}]
    at_end: loop
