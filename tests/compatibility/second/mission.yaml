# Every later version must fly this as it stands. Do not edit it: add a file beside it.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T00:00:00Z
duration_s: 240
airspace: {radius_m: 2500, floor_m: 30, ceiling_m: 120}
zones: [{area: {file: zones.geojson}, from_file: true, kind: watch}]
flocks:
  - name: courier
    size: 1
    home: {east_m: 0, north_m: 0}
    airframe: {max_descent_mps: 3}
    battery: {endurance_s: 1200, start_pct: 90, low_pct: 25, critical_pct: 10, charge_s: 1800}
    failsafe: {low_battery: return, lost_link: hold, lost_link_s: 20}
    flight_plan: {horizontal_m: 40, vertical_m: 15, time_s: 30}
    route: [{east_m: 300, north_m: 0, up_m: 40, speed_mps: 10, land: true, wait_s: 5}]
    at_end: return
  - name: depot
    size: 1
    copies: 2
    home: {east_m: -600, north_m: 0}
    trips: {to: [{east_m: -800, north_m: 0}], up_m: [40, 50], wait_s: 5, turnaround_s: 10, count: 1}
  - {name: standby, size: 2, home: {east_m: 0, north_m: -500}, takeoff: on_command}
  - {name: mapper, size: 1, pattern: {kind: survey, area: {center: {east_m: 700, north_m: -700}, radius_m: 80}, lane_m: 40}}
  - {name: planned, size: 1, route: {file: loop.waypoints}}
  - name: traffic
    copies: 3
    size: [2, 2]
    speed_mps: [8, 12]
    flocks_with: own_flock
    start: {center: {east_m: -1200, north_m: 1200}, radius_m: 300}
  - {name: wing, size: 1, start: {east_m: 1200, north_m: 1200}, airframe: {kind: fixed_wing, turn_rate_deg_per_s: 12}}
commands:
  - {at_s: 10, do: takeoff, select: {flock: standby}, up_m: 50}
  - {at_s: 40, do: goto, select: {flock: standby}, to: {east_m: 100, north_m: -500, up_m: keep}}
  - {at_s: 45, do: hold, select: {flock: mapper}}
  - {at_s: 55, do: resume, select: {flock: mapper}}
  - {at_s: 80, do: land, select: {drones: [standby-1]}}
  - {at_s: 80, do: return, select: {drones: [standby-2]}}
  - {at_s: 100, do: fail, select: {drones: [traffic-1-1]}, what: link, for_s: 5}
  - {at_s: 100, do: fail, select: {drones: [traffic-2-1]}, what: motor}
