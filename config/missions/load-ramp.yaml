# 50 more drones every 3 s, up to 1,000. After 90 s they all vanish at once.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T00:00:00Z
duration_s: 100
flocks:
  - {name: wave, size: 50, copies: 20, stagger_s: 3}
commands:
  - {at_s: 90, do: despawn}
