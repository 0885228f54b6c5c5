//! What a ground station sends to two vehicles, while their flight goes on.
//!
//! After a byte that chooses the autopilot, the input is records of a message id, a length and a
//! payload. Each is framed with a right checksum, which mutation alone would hardly ever find. The
//! whole input is also one datagram.
#![no_main]

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use mavlink::dialects::common::MavMessage;
use mavlink::{Message, calculate_crc};
use swarmtrack_input::parse;
use swarmtrack_mavlink::{Autopilot, Options, Vehicles};
use swarmtrack_mission::Plan;
use swarmtrack_output::Frame;
use swarmtrack_run::{Run, read_plan};

const MAX_RECORDS: usize = 40;

static PLAN: LazyLock<Arc<Plan>> = LazyLock::new(|| {
    let text = "{lat: 0.001, lon: 0.001, sample_hz: 10, zones: [{area: {center: {east_m: 300, north_m: 0}, radius_m: 50}}], \
        flocks: [{size: 1, home: {east_m: 0, north_m: 0}, takeoff: on_command}, {size: 1, airframe: fixed_wing}]}";
    read_plan(parse(text.as_bytes(), None).ok(), Vec::new()).unwrap().into()
});

fn framed(id: u8, payload: &[u8]) -> Vec<u8> {
    let mut frame = [&[0xFD, payload.len() as u8, 0, 0, 0, 255, 190, id, 0, 0], payload].concat();
    frame.extend(calculate_crc(&frame[1..], MavMessage::extra_crc(id.into())).to_le_bytes());
    frame
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choice, mut rest)) = bytes.split_first() else { return };
    let autopilot = Autopilot::KEYWORDS[usize::from(choice % 2)].1;
    let options =
        Options { autopilot, vehicles_per_port: 200, lots: 1, flocks: Vec::new(), truth: false };
    let (mut run, mut vehicles) =
        (Run::start_live(PLAN.clone()).unwrap(), Vehicles::new(&PLAN, options));
    vehicles.observe(&run, [], Duration::ZERO);
    let _ = vehicles.receive(0, bytes, Duration::ZERO);
    for record in 0..MAX_RECORDS as u32 {
        let [id, length, tail @ ..] = rest else { return };
        let (payload, now) =
            (&tail[..tail.len().min((*length).into())], record * Duration::from_millis(400));
        rest = &tail[payload.len()..];
        let _ = vehicles.receive(0, &framed(*id, payload), now);
        while let Some(order) = vehicles.next_order() {
            let applied = run.read_command(&order.command).and_then(|command| run.apply(command));
            vehicles.answer(
                &order,
                applied.map(|it| it.drone_count).map_err(|it| it.to_string()),
                &run,
                now,
            );
        }
        let tick = run.step().unwrap();
        vehicles.observe(&run, &tick.events, now);
        assert!(vehicles.report(&Frame::new(&PLAN.frame, &tick.samples[0].truth).unwrap(), 0, 0));
        vehicles.poll(now);
        assert!(vehicles.take_datagrams().iter().all(|it| it.bytes.len() <= 1200));
    }
});
