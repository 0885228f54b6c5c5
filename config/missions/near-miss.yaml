# Two drones fly at each other and pass 3 m apart. Each must ignore the other, or it would give way.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T00:00:00Z
duration_s: 60
proximity:
  - {name: alert, horizontal_m: 150, vertical_m: 30}
  - {name: near_miss, distance_m: 5}
flocks:
  - name: east
    size: 1
    start: {east_m: -305, north_m: 0}
    speed_mps: 10
    pattern: {kind: line, to: {east_m: 500, north_m: 0}}
    ignores: [drones]
  - name: west
    size: 1
    start: {east_m: 305, north_m: 3}
    speed_mps: 10
    pattern: {kind: line, to: {east_m: -500, north_m: 3}}
    ignores: [drones]
