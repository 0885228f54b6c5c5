# Fifty drones wait on their pads, take off on command, fly a triangle and land where they stood.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T00:00:00Z
duration_s: 300
flocks:
  - name: swarm
    size: 50
    home: {east_m: 0, north_m: 0}
    takeoff: on_command
    route: [{east_m: 500, north_m: 0, up_m: 60}, {east_m: 500, north_m: 400}]
    at_end: return
commands:
  - {at_s: 10, do: takeoff}
