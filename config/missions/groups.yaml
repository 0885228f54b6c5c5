# Two flocks of one color merge into a group. Part of it is sent away, and becomes a new one.
# Add --fields group to see the ids.
origin: {lat: 1.3521, lon: 103.8198}
duration_s: 95

flocks:
  - name: north
    size: 20
    color: red
    start: {east_m: 0, north_m: 150}
    route: [{east_m: 300, north_m: 15}, {east_m: 1200, north_m: 15}]
  - name: south
    size: 10
    color: red
    start: {east_m: 0, north_m: -150}
    route: [{east_m: 300, north_m: -15}, {east_m: 1200, north_m: -15}]

commands:
  - {at_s: 55, do: goto, select: {flock: south}, to: {east_m: 1200, north_m: -400}}
  - {at_s: 75, do: goto, select: {group_of: north-1}, to: {east_m: 1200, north_m: 250}}
