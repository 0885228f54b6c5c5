# Two drones set off apart, and a tether brings them to one heading. A third flies between them.
origin: {lat: 1.3521, lon: 103.8198}
duration_s: 80
airspace: {radius_m: 2000}

flocks:
  - {name: port, size: 1, start: {east_m: 0, north_m: 40}, heading_deg: 50, rules: {wander: 0}}
  - {name: starboard, size: 1, start: {east_m: 0, north_m: -40}, heading_deg: 130, rules: {wander: 0}}
  - {name: cutter, size: 1, start: {east_m: 1000, north_m: 0}, heading_deg: 270, rules: {wander: 0}}

tethers:
  - {name: rope, drones: [port-1, starboard-1]} # its length is their distance now: 80 m

effectors: # pushes both apart, which tells once the tether is cut
  - {kind: direction, toward_deg: 0, strength: 0.02, select: {flock: port}}
  - {kind: direction, toward_deg: 180, strength: 0.02, select: {flock: starboard}}
