# A drone loses its link for a minute, misses a command, and flies home by itself.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T00:00:00Z
duration_s: 240
flocks:
  - {name: scout, size: 1, home: {east_m: 0, north_m: 0}, route: [{east_m: 1500, north_m: 0}]}
commands:
  - {at_s: 60, do: fail, what: link, for_s: 60}
  - {at_s: 65, do: goto, to: {east_m: 0, north_m: 500}}
