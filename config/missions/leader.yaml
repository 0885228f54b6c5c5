# Only the leader knows the route. It hands over at 45 s, and its successor vanishes at 85 s.
origin: {lat: 1.3521, lon: 103.8198}
duration_s: 115

flocks:
  - name: team
    size: 16
    leader: true # team-1
    start: {east_m: 0, north_m: 0}
    route:
      - {east_m: 400, north_m: 150}
      - {east_m: 800, north_m: -100}
      - {east_m: 1400, north_m: 200}

commands:
  - {at_s: 45, do: lead, drone: team-9, select: {flock: team}}
  - {at_s: 85, do: despawn, select: {drones: [team-9]}}
