//! Flies a flock around a corner, and prints each drone's track thinned to a few waypoints.

use std::io::stdout;

use swarmtrack::{Error, Mission, Options};

const MISSION: &str = "
origin: {lat: 1.3521, lon: 103.8198}
flocks:
  - name: survey
    size: 8
    route: [{east_m: 500, north_m: 0}, {east_m: 500, north_m: 400}]
";

fn main() -> Result<(), Error> {
    let options = Options::builder().tolerance_m(3.0).build()?;
    let summary = Mission::parse(MISSION)?.write_tracks(&options, stdout())?;
    eprintln!("{} drones flew", summary.drone_count);
    Ok(())
}
