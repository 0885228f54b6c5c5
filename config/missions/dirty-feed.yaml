# A little of every fault. Their names seed them, so deleting a line leaves the others as they were.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T00:00:00Z
duration_s: 120
drones: 50
faults:
  - {name: gnss, kind: noise, horizontal_m: 1.5, vertical_m: 3, correlation_s: 180}
  - {name: loss, kind: drop, probability: 0.05}
  - {name: retries, kind: duplicate, probability: 0.02}
  - {name: latency, kind: delay, min_s: 0, max_s: 3}
  - {name: outage, kind: blackout, from_s: 60, until_s: 65}
  - {name: slow-clock, kind: clock_skew, offset_s: -18, select: {drones: [swarm-7]}}
  - {name: no-speed, kind: missing_field, field: speed_mps, probability: 0.01}
  - {name: swapped, kind: swap_lat_lon, probability: 0.002}
  - {name: imperial, kind: feet, select: {drones: [swarm-9]}}
