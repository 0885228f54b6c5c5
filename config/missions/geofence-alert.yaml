# One drone strays through a no-fly zone, which a flock with the same goal flies around.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T00:00:00Z
duration_s: 120
zones:
  - name: stadium
    area: {center: {east_m: 0, north_m: 0}, radius_m: 100}
flocks:
  - name: stray
    size: 1
    start: {east_m: -305, north_m: 0, up_m: 60}
    speed_mps: 10
    pattern: {kind: line, to: {east_m: 500, north_m: 0}}
    ignores: [zones]
  - name: lawful
    size: 10
    start: {east_m: -450, north_m: 60, up_m: 90}
    route: [{east_m: 400, north_m: 60}]
