//! SBS-1 BaseStation text: the lines that an ADS-B receiver serves on port 30003.

use std::collections::{HashMap, HashSet};
use std::io::Write;

use swarmtrack_model::{DroneId, FlightMode, Property, Rng};

use super::{PayloadContext, PayloadSpec};
use crate::encoder::{Batch, Encoder, Output};
use crate::rounding::Rounding;
use crate::{Altitude, Error, Row};

pub(super) const PAYLOAD: PayloadSpec = PayloadSpec {
    media_type: "text/plain",
    delimiters: ["", "\n", "\n"],
    has_columns: false,
    encoder,
};

/// A transponder sends its callsign this often.
const CALLSIGN_PERIOD_S: f64 = 5.0;
const CALLSIGN_CHARS: usize = 8;

/// Addresses come from two blocks that ICAO has given to no state, so none is a real aircraft's.
const BLOCKS: [u32; 2] = [0xB0_0000, 0xD0_0000];
const BLOCK_SIZE: u32 = 1 << 20;

const FT_PER_M: f64 = 1.0 / 0.3048;
const KT_PER_MPS: f64 = 3600.0 / 1852.0;

struct SbsEncoder {
    rounding: Rounding,
    samples_per_callsign: u64,
    addresses: HashMap<DroneId, u32>,
    taken: HashSet<u32>,
}

fn encoder(context: &PayloadContext<'_>) -> Box<dyn Encoder> {
    Box::new(SbsEncoder {
        rounding: Rounding::new(context.options),
        samples_per_callsign: ((CALLSIGN_PERIOD_S / context.sample_period.as_secs_f64()) as u64)
            .max(1),
        addresses: HashMap::new(),
        taken: HashSet::new(),
    })
}

impl Encoder for SbsEncoder {
    fn encode(&mut self, batch: &Batch<'_>, output: &mut Output) -> Result<(), Error> {
        for &row in batch.rows {
            let drone = batch.frame.drones()[row];
            let is_new = !self.addresses.contains_key(&drone);
            let address = self.address(drone, || batch.frame.roster.drone_name(drone));
            let report = Row::new(batch, row, &self.rounding)?;
            let has_callsign = is_new || report.seq().is_multiple_of(self.samples_per_callsign);
            write(&report, address, has_callsign, output);
        }
        Ok(())
    }
}

impl SbsEncoder {
    /// A name of six hex digits is the address. Any other is hashed, so it has the same address in
    /// every run, unless a drone that reported earlier has that one.
    fn address(&mut self, drone: DroneId, name: impl FnOnce() -> String) -> u32 {
        *self.addresses.entry(drone).or_insert_with(|| {
            let name = name();
            let is_address = name.len() == 6 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
            let own = u32::from_str_radix(&name, 16).ok().filter(|_| is_address);
            let mut rng = Rng::new(0).named(&name);
            let draws = std::iter::repeat_with(|| {
                let number = (rng.unit() * f64::from(2 * BLOCK_SIZE)) as u32;
                BLOCKS[(number / BLOCK_SIZE) as usize] + number % BLOCK_SIZE
            });
            // Only with nearly two million drones can a hundred draws all be taken. They then share one.
            own.into_iter()
                .chain(draws.take(100))
                .find(|&it| self.taken.insert(it))
                .unwrap_or(BLOCKS[0])
        })
    }
}

/// The name's letters and digits. If they are too many, its middle goes, since a number ends most names.
fn callsign(name: &str) -> String {
    let mut letters: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
    let digits =
        letters.bytes().rev().take_while(u8::is_ascii_digit).count().clamp(3, CALLSIGN_CHARS - 1);
    if letters.len() > CALLSIGN_CHARS {
        letters.replace_range(CALLSIGN_CHARS - digits..letters.len() - digits, "");
    }
    letters.to_ascii_uppercase()
}

/// Each line has 22 fields. One that does not apply, or that a fault left out, is empty.
fn write(report: &Row<'_>, address: u32, has_callsign: bool, output: &mut Output) {
    let whole =
        |value: Option<f64>| value.map(|it| (it.round() as i64).to_string()).unwrap_or_default();
    let flag = |mode| report.flight_mode().map_or("", |it| if it == mode { "-1" } else { "0" });
    let address =
        if report.has(Property::Drone) { format!("{address:06X}") } else { String::new() };
    let time =
        report.time().map_or(",".into(), |time| time.strftime("%Y/%m/%d,%H:%M:%S%.3f").to_string());
    let (ground, emergency) = (flag(FlightMode::Ground), flag(FlightMode::Emergency));
    let mut line = |kind: u8, rest: String| {
        let mut text = Vec::new();
        // The feed adds the line feed.
        let _ = write!(text, "MSG,{kind},1,1,{address},1,{time},{time},{rest},{ground}\r");
        output.buffer.push(&text);
        output.end_message();
    };
    if let Some(name) = report.drone_name().filter(|_| has_callsign) {
        line(1, format!("{},,,,,,,,,,", callsign(&name)));
    }
    let feet = whole(report.height_m(Altitude::Msl).map(|it| it * FT_PER_M));
    let knots = whole(report.speed_mps().map(|it| it * KT_PER_MPS));
    let track = whole(report.course_deg().map(|it| it.round() % 360.0));
    let position = format!("{},{}", report.lat_deg(), report.lon_deg());
    if report.flight_mode() == Some(FlightMode::Ground) {
        line(2, format!(",{feet},{knots},{track},{position},,,,,"));
    } else {
        let feet_per_minute = whole(report.climb_mps().map(|it| it * FT_PER_M * 60.0));
        line(3, format!(",{feet},,,{position},,,0,{emergency},0"));
        line(4, format!(",,{knots},{track},,,{feet_per_minute},,,,"));
    }
}

#[cfg(test)]
mod tests {
    use super::callsign;

    #[test]
    fn a_callsign_keeps_the_start_of_a_name_and_its_number() {
        let names = ["swarm-12", "courier-104-7", "inspection", "鳥-3", "1234567890"];
        assert_eq!(names.map(callsign), ["SWARM12", "COUR1047", "INSPEION", "3", "14567890"]);
    }
}
