# Every later version must fly this as it stands. Do not edit it: add a file beside it.
version: 1
origin: {lat: 1.3521, lon: 103.8198, alt_m: 12.5, alt_ref: msl, projection: level}
seed: 42
start_time: 2027-01-01T08:00:00+08:00
duration_s: 20
tick_hz: 10
sample_hz: 2
min_separation_m: 6
index: octree
wind: {from_deg: 80, speed_mps: 6}
airspace: {floor_m: 40, ceiling_m: 150, radius_m: 2500}
proximity:
  - {name: near_miss, distance_m: 6}
  - {name: well_clear, horizontal_m: 60, vertical_m: 15, between: [{flock: intruder}, {flock: patrol}]}

flocks:
  - name: patrol
    size: 6
    start: {east_m: -300, north_m: 0, up_m: 80}
    heading_deg: 90
    speed_mps: 11
    airframe: {kind: multirotor, max_speed_mps: 16, max_accel_mps2: 5, max_climb_mps: 3.5}
    route: [{east_m: 300, north_m: 0}, {lat: 1.356, lon: 103.822, up_m: 100}, [103.816, 1.355]]
    at_end: loop
    leader: true
    shape: square
    color: red
    rules: {separation: 1.5, alignment: 1, cohesion: 1, wander: 0.5, leadership: 1, radius_m: 35, spacing_m: 14, view_deg: 300}
  - name: wings
    size: 3
    start: {east_m: 0, north_m: -900}
    airframe: {kind: fixed_wing, min_speed_mps: 14, max_speed_mps: 22, max_bank_deg: 35}
    rules: {slipstream: 1}
  - name: delivery
    ids: [PARCEL-0042]
    properties: {operator: Zoë, priority: 2}
    start: {east_m: 800, north_m: 800}
    pattern: {kind: line, to: {east_m: 800, north_m: 1400}}
    at_end: despawn
  - name: orbit
    size: 2
    flockable: false
    pattern: {kind: circle, center: {east_m: -900, north_m: 900}, radius_m: 120}
  - name: intruder
    size: 1
    start: {east_m: 500, north_m: -300, up_m: 60}
    pattern: {kind: path, route: [{east_m: 900, north_m: -300}, {east_m: 900, north_m: 0}]}
    ignores: [zones]
  - name: traffic
    size: 2
    copies: 3
    start: {center: {east_m: -1200, north_m: -1200}, radius_m: 400}
    start_s: 2
    stagger_s: 2
    end_s: 18

zones:
  - name: stadium
    area: {center: {east_m: 650, north_m: -300}, radius_m: 50}
  - name: park
    kind: watch
    floor_m: 0
    ceiling_m: 200
    area:
      type: Polygon
      coordinates: [[[103.818, 1.35], [103.821, 1.35], [103.821, 1.354], [103.818, 1.354], [103.818, 1.35]]]
effectors:
  - {name: lure, kind: attract, at: {east_m: 0, north_m: -700}, strength: 0.5, radius_m: 300, select: {flock: wings}}
modifier_pads:
  - name: paint
    area: {polygon: [{east_m: 700, north_m: 850}, {east_m: 900, north_m: 850}, {east_m: 800, north_m: 950}]}
    set: {color: green}
tethers:
  - {name: pair, drones: [patrol-2, patrol-3]}

commands:
  - {at_s: 3, do: set, select: {flock: patrol}, speed_mps: 13, rules: {cohesion: 2}}
  - {at_s: 4, do: spawn, flock: {name: relief, size: 2, start: {east_m: 0, north_m: 1500}}}
  - {at_s: 5, do: goto, select: {flock: relief}, to: {east_m: 200, north_m: 1500}}
  - {at_s: 6, do: resize, select: {flock: relief}, size: 3}
  - {at_s: 7, do: lead, select: {flock: relief}, drone: relief-2}
  - {at_s: 8, do: route, select: {group_of: relief-1}, route: [{east_m: 0, north_m: 1800}], at_end: roam}
  - {at_s: 9, do: wind, wind: {from_deg: 200, speed_mps: 3}}
  - {at_s: 10, do: add, zone: {name: fire, area: {center: {east_m: 1500, north_m: 0}, radius_m: 100}}}
  - {at_s: 11, do: hold, select: {drones: [relief-1]}}
  - {at_s: 12, do: roam, select: {flock: relief}}
  - {at_s: 13, do: remove, name: fire}
  - {at_s: 14, do: despawn, select: {flock: orbit}, id: last}

faults:
  - {name: gnss, kind: noise, horizontal_m: 2, vertical_m: 4, correlation_s: 10}
  - {kind: drop, probability: 1, select: {flock: delivery}, from_s: 5, until_s: 10}
  - {kind: duplicate, probability: 0.1, select: {flock: patrol}}
  - {kind: delay, min_s: 0.5, max_s: 2, select: {flock: wings}}
  - {kind: blackout, from_s: 12, until_s: 14, backlog: oldest_first}
  - {kind: clock_skew, offset_s: -18, select: {drones: [patrol-6]}}
  - {kind: missing_field, field: speed_mps, probability: 0.05}
  - {kind: swap_lat_lon, select: {drones: [orbit-1]}}
  - {kind: feet, select: {drones: [orbit-2]}}
