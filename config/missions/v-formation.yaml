# A flock forms a V in a headwind, takes it through a turn, and loosens when the wind drops.
origin: {lat: 1.3521, lon: 103.8198}
duration_s: 190
wind: {from_deg: 90, speed_mps: 5}

flocks:
  - name: geese
    size: 25
    start: {east_m: 0, north_m: 0}
    route:
      - {east_m: 900, north_m: 0}
      - {east_m: 2400, north_m: 700}
    rules: {slipstream: 1}

commands:
  - {at_s: 140, do: wind, wind: {from_deg: 90, speed_mps: 0}}
