# With the seed and the start time stated, one build gives the same reports and answer key each time.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T00:00:00Z
seed: 42
duration_s: 90
zones:
  - name: depot
    kind: watch
    area: {center: {east_m: 0, north_m: 0}, radius_m: 80}
flocks:
  - name: courier
    size: 3
    ids: [UAV-001, UAV-002, UAV-003]
    properties: {case: delivery}
    start: {east_m: -250, north_m: 0}
    route: [{east_m: 0, north_m: 0}, {east_m: 250, north_m: 0}]
    at_end: despawn
faults:
  - {name: loss, kind: drop, probability: 0.1}
