# One drone stops beside two masts, and another maps a field. Both come home.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T00:00:00Z
duration_s: 480
flocks:
  - name: masts
    size: 1
    home: {east_m: 0, north_m: 0}
    route:
      - {east_m: 300, north_m: 0, up_m: 45, wait_s: 30}
      - {east_m: 300, north_m: 150, up_m: 70, wait_s: 30, speed_mps: 4}
    at_end: return
  - name: mapper
    size: 1
    home: {east_m: -30, north_m: 0}
    pattern: {kind: survey, area: {center: {east_m: -300, north_m: 100}, radius_m: 150}, lane_m: 30, up_m: 60}
    at_end: return
