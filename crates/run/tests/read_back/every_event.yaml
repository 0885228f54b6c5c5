# A mission whose answer key has every kind of event, and every optional field.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T00:00:00Z
duration_s: 90
airspace: {radius_m: 1000}
proximity: [{name: close, distance_m: 12}]
flocks:
  - {name: a, size: 4, color: red, start: {east_m: -100, north_m: 0}, route: [{east_m: -50, north_m: 0}, {east_m: 0, north_m: 0}]}
  - {name: b, size: 4, color: red, start: {east_m: 100, north_m: 0}, route: [{east_m: 0, north_m: 0}]}
  - {name: led, size: 3, leader: true, start: {east_m: 0, north_m: 500}}
  - {name: stray, size: 1, ignores: [airspace], start: {east_m: 1050, north_m: 0}, route: [{east_m: 800, north_m: 0}]}
  - {name: left, size: 1, start: {east_m: 0, north_m: -500}, speed_mps: 0, ignores: [drones]}
  - {name: right, size: 1, start: {east_m: 8, north_m: -500}, speed_mps: 0, ignores: [drones]}
  - {name: caught, size: 1, start: {east_m: -500, north_m: -500}, route: [{east_m: 300, north_m: -800}]}
  - {name: hop, size: 1, home: {east_m: 500, north_m: 500}, battery: {}}
  - {name: filed, size: 1, start: {east_m: -700, north_m: 300}, route: [{east_m: -700, north_m: 600}], flight_plan: {}}
effectors:
  - {kind: attract, at: {east_m: -500, north_m: -500}, strength: 10, select: {flock: caught}}
zones:
  - {name: yard, kind: watch, area: {center: {east_m: -100, north_m: 0}, radius_m: 40}}
modifier_pads:
  - {name: paint, area: {center: {east_m: 900, north_m: 0}, radius_m: 40}, set: {color: green}}
tethers:
  - {name: rope, drones: [led-1, led-2]}
faults:
  - {kind: missing_field, field: alt_m, probability: 0.01}
  - {kind: drop, probability: 0.01}
commands:
  - {at_s: 1, do: despawn, select: {drones: [led-1]}}
  - {at_s: 2, do: hold, select: {drones: [led-1]}}
  - {at_s: 30, do: goto, select: {flock: b}, to: {east_m: 500, north_m: 200}}
  - {at_s: 15, do: fail, select: {flock: hop}, what: link, for_s: 1, id: cut}
  - {at_s: 20, do: fail, select: {flock: hop}, what: battery, to_pct: 5}
  - {at_s: 1, do: goto, select: {flock: filed}, to: {east_m: -550, north_m: 300}}
  - {at_s: 20, do: resume, select: {flock: filed}}
