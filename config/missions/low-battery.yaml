# A patrol runs low, flies home by itself, charges, and is sent out again.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T00:00:00Z
duration_s: 600
flocks:
  - name: patrol
    size: 1
    home: {east_m: 0, north_m: 0}
    battery: {start_pct: 35, charge_s: 600}
    route: [{east_m: 400, north_m: 0}, {east_m: 400, north_m: 300}]
    at_end: loop
commands:
  - {at_s: 480, do: resume}
