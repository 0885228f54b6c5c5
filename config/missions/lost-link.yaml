# One drone of five is silent for 30 s, and then sends what it has stored, newest first.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T00:00:00Z
duration_s: 90
drones: 5
faults:
  - name: link
    kind: blackout
    select: {drones: [swarm-3]}
    from_s: 20
    until_s: 50
    backlog: newest_first
