# A pad a meter wide turns part of a flock blue, and the two colors part ways.
origin: {lat: 1.3521, lon: 103.8198}
duration_s: 70
airspace: {radius_m: 2000}

flocks:
  - name: swarm
    size: 40
    color: red
    start: {east_m: 0, north_m: 0}
    heading_deg: 90
    rules: {wander: 0.2}

modifier_pads:
  - name: dye
    set: {color: blue}
    area:
      polygon:
        - {east_m: 100, north_m: 0}
        - {east_m: 101, north_m: 0}
        - {east_m: 101, north_m: 150}
        - {east_m: 100, north_m: 150}
