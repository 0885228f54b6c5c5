# Two Vs fly laps in the wind while two flocks skirt a no-fly zone. Turn the wind down, and the Vs dissolve.
origin: {lat: 1.2834, lon: 103.8607}
seed: 3
sample_hz: 5
wind: {from_deg: 80, speed_mps: 8}
airspace: {floor_m: 40, ceiling_m: 110, radius_m: 480}

zones:
  - {name: stadium, area: {center: {east_m: 20, north_m: 20}, radius_m: 50}}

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
    size: 90
    color: blue
    start: {east_m: -230, north_m: 10, up_m: 70}
    route: [{east_m: 240, north_m: 10}, {east_m: -240, north_m: -10}]
    at_end: loop

  - name: swifts
    size: 40
    color: green
    start: {east_m: 190, north_m: -80, up_m: 60}
    route:
      - {east_m: 170, north_m: 100}
      - {east_m: -170, north_m: 100}
      - {east_m: 0, north_m: -100}
    at_end: loop
