# A route bends around a repeller. A roaming flock is pushed east, and then drawn to a point.
origin: {lat: 1.3521, lon: 103.8198}
duration_s: 100
airspace: {radius_m: 2000}

flocks:
  - name: couriers
    size: 15
    start: {east_m: 0, north_m: 0}
    route: [{east_m: 1100, north_m: 0}]
  - name: roamers
    size: 15
    start: {east_m: 0, north_m: 250}
    heading_deg: 45
    rules: {wander: 0.3}

effectors:
  - {kind: repel, at: {east_m: 500, north_m: 0}, radius_m: 200}
  - {name: draft, kind: direction, toward_deg: 90, strength: 0.2, select: {flock: roamers}}

commands:
  - {at_s: 45, do: remove, name: draft}
  - at_s: 45
    do: add
    effector: {kind: attract, at: {east_m: 850, north_m: 300}, select: {flock: roamers}}
