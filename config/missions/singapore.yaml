# 10,000 flocks over Singapore: dense at four hubs and along eight corridors, and clear of the airports.
origin: {lat: 1.3521, lon: 103.8198}
start_time: 2027-01-01T08:00:00+08:00
tick_hz: 5 # half the work of the default, and enough for a map

# The outline and the airports are rough sketches for this example. Do not use them to plan a real flight.
airspace:
  floor_m: 30
  ceiling_m: 200
  boundary:
    polygon: [
      [103.615, 1.290], [103.635, 1.345], [103.665, 1.385], [103.680, 1.425], [103.715, 1.450],
      [103.750, 1.442], [103.785, 1.455], [103.820, 1.470], [103.860, 1.450], [103.880, 1.420],
      [103.910, 1.418], [103.945, 1.388], [103.985, 1.394], [104.030, 1.365], [104.020, 1.315],
      [103.970, 1.314], [103.915, 1.298], [103.875, 1.280], [103.850, 1.262], [103.805, 1.264],
      [103.760, 1.292], [103.720, 1.300], [103.670, 1.296], [103.640, 1.275]]

zones:
  - {name: changi, area: {polygon: [[103.965, 1.325], [103.987, 1.400], [104.040, 1.370], [104.025, 1.305]]}}
  - {name: paya-lebar, area: {polygon: [[103.893, 1.345], [103.908, 1.381], [103.924, 1.375], [103.909, 1.339]]}}
  - {name: seletar, area: {polygon: [[103.857, 1.410], [103.871, 1.429], [103.882, 1.421], [103.868, 1.402]]}}
  - {name: tengah, area: {polygon: [[103.698, 1.371], [103.703, 1.404], [103.721, 1.402], [103.716, 1.369]]}}
  - {name: sembawang, area: {polygon: [[103.803, 1.419], [103.813, 1.435], [103.824, 1.428], [103.814, 1.412]]}}

flocks:
  # Background traffic roams the whole island. The seed draws each copy's size and speed.
  - {name: courier, copies: 2000, size: [1, 3], speed_mps: [10, 20], flocks_with: own_flock}
  - {name: survey, copies: 2700, size: [3, 9], speed_mps: [6, 12], flocks_with: own_flock}
  - {name: swarm, copies: 100, size: [15, 40], speed_mps: [8, 12], flocks_with: own_flock}
  - name: cargo
    copies: 400
    size: [2, 4]
    speed_mps: [5, 8]
    airframe: {max_speed_mps: 11, max_accel_mps2: 3, max_climb_mps: 2}
    flocks_with: own_flock

  # Fixed wings need room to circle, so they patrol above most of the other traffic.
  - name: patrol
    copies: 40
    size: [1, 3]
    speed_mps: [17, 19]
    airframe: fixed_wing
    flocks_with: own_flock
    start: {polygon: [[103.735, 1.315], [103.875, 1.315], [103.850, 1.395], [103.735, 1.420]]}
    route: [[103.735, 1.315, 190], [103.875, 1.315], [103.850, 1.395], [103.735, 1.420]]
    at_end: loop

  # At a hub, flocks roam, and a weak effector below keeps most of them within about 2 km.
  - <<: &hub {size: [2, 7], speed_mps: [6, 12], flocks_with: own_flock}
    name: downtown
    copies: 800
    start: {center: &downtown [103.845, 1.295], radius_m: 2200}
  - <<: *hub
    name: jurong
    copies: 600
    start: {center: &jurong [103.735, 1.335], radius_m: 2000}
  - <<: *hub
    name: woodlands
    copies: 400
    start: {center: &woodlands [103.775, 1.425], radius_m: 1500}
  - <<: *hub
    name: tampines
    copies: 400
    start: {center: &tampines [103.944, 1.345], radius_m: 1500}

  # A corridor is a long, thin loop at a height of its own. Two entries start along it, one for each direction.
  - <<: &corridor {copies: 160, size: [2, 6], speed_mps: [11, 14], flocks_with: own_flock, at_end: loop}
    name: west-out
    start: &west {polygon: [[103.744, 1.324], [103.824, 1.294], [103.826, 1.296], [103.746, 1.326]]}
    route: [[103.824, 1.294, 60], [103.826, 1.296], [103.746, 1.326], [103.744, 1.324]]
  - <<: *corridor
    name: west-back
    start: *west
    route: [[103.746, 1.326, 60], [103.744, 1.324], [103.824, 1.294], [103.826, 1.296]]
  - <<: *corridor
    name: tuas-out
    start: &tuas {polygon: [[103.645, 1.314], [103.720, 1.329], [103.720, 1.331], [103.645, 1.316]]}
    route: [[103.720, 1.329, 90], [103.720, 1.331], [103.645, 1.316], [103.645, 1.314]]
  - <<: *corridor
    name: tuas-back
    start: *tuas
    route: [[103.645, 1.316, 90], [103.645, 1.314], [103.720, 1.329], [103.720, 1.331]]
  - <<: *corridor
    name: north-out
    start: &north {polygon: [[103.774, 1.411], [103.834, 1.311], [103.836, 1.313], [103.776, 1.413]]}
    route: [[103.834, 1.311, 90], [103.836, 1.313], [103.776, 1.413], [103.774, 1.411]]
  - <<: *corridor
    name: north-back
    start: *north
    route: [[103.776, 1.413, 90], [103.774, 1.411], [103.834, 1.311], [103.836, 1.313]]
  - <<: *corridor
    name: east-out
    start: &east {polygon: [[103.865, 1.297], [103.950, 1.326], [103.950, 1.328], [103.865, 1.299]]}
    route: [[103.950, 1.326, 60], [103.950, 1.328], [103.865, 1.299], [103.865, 1.297]]
  - <<: *corridor
    name: east-back
    start: *east
    route: [[103.865, 1.299, 60], [103.865, 1.297], [103.950, 1.326], [103.950, 1.328]]
  - <<: *corridor
    name: kranji-out
    start: &kranji {polygon: [[103.741, 1.350], [103.761, 1.420], [103.759, 1.420], [103.739, 1.350]]}
    route: [[103.761, 1.420, 60], [103.759, 1.420], [103.739, 1.350], [103.741, 1.350]]
  - <<: *corridor
    name: kranji-back
    start: *kranji
    route: [[103.739, 1.350, 60], [103.741, 1.350], [103.761, 1.420], [103.759, 1.420]]
  - <<: *corridor
    name: punggol-out
    start: &punggol {polygon: [[103.851, 1.314], [103.901, 1.404], [103.899, 1.406], [103.849, 1.316]]}
    route: [[103.901, 1.404, 110], [103.899, 1.406], [103.849, 1.316], [103.851, 1.314]]
  - <<: *corridor
    name: punggol-back
    start: *punggol
    route: [[103.849, 1.316, 110], [103.851, 1.314], [103.901, 1.404], [103.899, 1.406]]
  - <<: *corridor
    name: yishun-out
    start: &yishun {polygon: [[103.839, 1.435], [103.842, 1.320], [103.844, 1.320], [103.841, 1.435]]}
    route: [[103.842, 1.320, 45], [103.844, 1.320], [103.841, 1.435], [103.839, 1.435]]
  - <<: *corridor
    name: yishun-back
    start: *yishun
    route: [[103.841, 1.435, 45], [103.839, 1.435], [103.842, 1.320], [103.844, 1.320]]
  - <<: *corridor
    name: cross-out
    start: &cross {polygon: [[103.750, 1.342], [103.885, 1.334], [103.885, 1.336], [103.750, 1.344]]}
    route: [[103.885, 1.334, 130], [103.885, 1.336], [103.750, 1.344], [103.750, 1.342]]
  - <<: *corridor
    name: cross-back
    start: *cross
    route: [[103.750, 1.344, 130], [103.750, 1.342], [103.885, 1.334], [103.885, 1.336]]

effectors:
  - {name: downtown, kind: attract, at: *downtown, strength: 0.015, select: {flock: downtown}}
  - {name: jurong, kind: attract, at: *jurong, strength: 0.015, select: {flock: jurong}}
  - {name: woodlands, kind: attract, at: *woodlands, strength: 0.015, select: {flock: woodlands}}
  - {name: tampines, kind: attract, at: *tampines, strength: 0.015, select: {flock: tampines}}
