//! Many maps on one large simulation, each of which pans or zooms after every frame.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{fs, thread};

use glam::DVec2;
use serde_json::{Value, json};

use crate::Outcome;
use crate::reader::{Frame, Reader, quantile};
use crate::server::Server;

/// It makes one frame a second, so a change after each frame is a change every second.
const MISSION: &str = "config/missions/singapore.yaml";
/// That mission's tick, which is the bound on the lag.
const TICK_MS: u64 = 200;
const READERS: u64 = 100;

/// About 1,100 by 660 m.
const CLOSE_UP_DEG: DVec2 = DVec2::new(0.01, 0.006);

/// Where the flocks are at the start, as longitude and latitude.
struct Flocks {
    centers: Vec<DVec2>,
    extent_deg: DVec2,
}

pub fn measure(server: &Server, seconds: u32) -> Outcome<()> {
    let mission = fs::read_to_string(MISSION).map_err(|error| format!("{MISSION}: {error}"))?;
    let simulation = server.create(&mission, 1)?;
    let whole = server.get(&format!("{simulation}/positions?per=flock"))?;
    let flocks = Flocks::read(&whole.parse()?).ok_or("the frame has no flocks")?;

    let path = format!("{simulation}/live?clock=wall&from_frame=1");
    let frames = thread::scope(|scope| -> Outcome<Vec<Frame>> {
        let mut maps = Vec::new();
        for number in 0..READERS {
            let mut reader = Reader::open(&server.address, &path)?;
            reader.change_view(&flocks.view(number, 0))?;
            let flocks = &flocks;
            maps.push(scope.spawn(move || browse(reader, number, flocks, seconds)));
        }
        server.resume(&simulation)?;
        let mut frames = Vec::new();
        for map in maps {
            frames.extend(map.join().map_err(|_| "a reader panicked")??);
        }
        Ok(frames)
    })?;

    let skipped: u64 = frames.iter().map(|frame| frame.skipped).sum();
    let bytes: usize = frames.iter().map(|frame| frame.bytes).sum();
    let lag_ms = quantile(&frames, 0.99, |frame| frame.lag_ms);
    println!(
        "\n| Flocks | Readers | Frames | Skipped | p99 `lag_ms` | Worst | p99 arrival, ms | MB/s | \
         Whole `per=flock` frame, MB | Peak MB | Kept up |\n|{}",
        "---|".repeat(11)
    );
    println!(
        "| {} | {READERS} | {} | {skipped} | {lag_ms} | {} | {} | {:.0} | {:.2} | {:.0} | {} |",
        flocks.centers.len(),
        frames.len(),
        quantile(&frames, 1.0, |frame| frame.lag_ms),
        quantile(&frames, 0.99, |frame| frame.arrival_ms),
        bytes as f64 / 1e6 / f64::from(seconds),
        whole.len() as f64 / 1e6,
        server.memory_mb("VmHWM:")?,
        if skipped == 0 && lag_ms < TICK_MS { "yes" } else { "NO" },
    );
    Ok(())
}

/// Reads up to frame `seconds`, and fails if a frame is repeated or is lost without being counted.
fn browse(mut reader: Reader, number: u64, flocks: &Flocks, seconds: u32) -> Outcome<Vec<Frame>> {
    let (mut frames, mut last) = (Vec::new(), 0);
    while last < u64::from(seconds) {
        let frame = reader.next_frame()?.ok_or("the mission ended before the benchmark")?;
        if frame.number != last + 1 + frame.skipped {
            return Err(format!("frame {} came after frame {last}", frame.number).into());
        }
        last = frame.number;
        frames.push(frame);
        reader.change_view(&flocks.view(number, last))?;
    }
    Ok(frames)
}

impl Flocks {
    fn read(frame: &Value) -> Option<Self> {
        let center = |flock: &Value| {
            let coordinates = &flock["geometry"]["coordinates"];
            Some(DVec2::new(coordinates[0].as_f64()?, coordinates[1].as_f64()?))
        };
        let centers: Vec<_> =
            frame["features"].as_array()?.iter().map(center).collect::<Option<_>>()?;
        let corner = |pick: fn(DVec2, DVec2) -> DVec2| centers.iter().copied().reduce(pick);
        Some(Self { extent_deg: corner(DVec2::max)? - corner(DVec2::min)?, centers })
    }

    /// Half of the maps are zoomed out at any time, to between half and twice the whole extent, and
    /// half show the drones of a few streets. Each looks at a flock, so most look where it is busy.
    fn view(&self, reader: u64, frame: u64) -> Value {
        let mut hasher = DefaultHasher::new();
        (reader, frame).hash(&mut hasher);
        let random = hasher.finish();
        let center = self.centers[(random >> 16) as usize % self.centers.len()];
        let zoom = 0.5 + 1.5 * f64::from(random as u16) / f64::from(u16::MAX);
        let (per, size_deg) = if (reader + frame).is_multiple_of(2) {
            ("flock", self.extent_deg * zoom)
        } else {
            ("drone", CLOSE_UP_DEG)
        };
        let (low, high) = (center - size_deg / 2.0, center + size_deg / 2.0);
        json!({"bbox": [low.x, low.y, high.x, high.y], "per": per})
    }
}
