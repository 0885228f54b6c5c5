//! A mission's tree, turned into everything that a run needs.

use std::sync::Arc;
use std::time::SystemTime;

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::{Fault, FlockSpec, ProximityRule, Scenario, Sector};

use crate::flight::{FlightDraft, Resolved};
use crate::input::{self, Error, Field, Object, Reading, Value};
use crate::limits::MAX_DURATION_S;
use crate::mission::Shorthand;
use crate::sector::Split;
use crate::thing::Thing;
use crate::{Cost, Index, Mission, Onlookers, Origin, Scheduled, start_time};

const NAMES: &[&str] = &[
    "origin",
    "lat",
    "lon",
    "alt_m",
    "version",
    "seed",
    "start_time",
    "duration_s",
    "tick_hz",
    "sample_hz",
    "min_separation_m",
    "turn_rate_deg_per_s",
    "wind",
    "airspace",
    "index",
    "sectors",
    "drones",
    "flocks",
    "zones",
    "effectors",
    "modifier_pads",
    "tethers",
    "commands",
    "faults",
    "proximity",
];

/// The defaults that depend on who is asking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Defaults {
    now: SystemTime,
    duration_s: Option<f64>,
}

impl Defaults {
    /// For a run that must end: a mission without `duration_s` lasts two minutes.
    pub fn finite(now: SystemTime) -> Self {
        Self { now, duration_s: Some(120.0) }
    }

    /// For a run against the clock: a mission without `duration_s` never ends.
    pub fn endless(now: SystemTime) -> Self {
        Self { now, duration_s: None }
    }
}

/// A mission that is ready to run. Its size follows the text's, not the number of drones.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The mission with every default filled in. Reading it again gives this plan again.
    pub mission: Mission,
    /// What the engine flies.
    pub scenario: Scenario,
    /// What is asked of it in flight, in order of time, and else in the mission's order.
    pub commands: Vec<Scheduled>,
    /// What spoils reports from the start.
    pub faults: Vec<Arc<Fault>>,
    /// What the answer key calls too close.
    pub proximity: Vec<ProximityRule>,
    /// Ties the scenario's meters to the Earth.
    pub frame: LocalFrame,
    /// The start time, in milliseconds since 1970 UTC.
    pub start_unix_ms: i64,
    /// `None` is endless, and only comes of [`Defaults::endless`].
    pub duration_s: Option<f64>,
    /// Samples in each second.
    pub sample_hz: f64,
    /// How much work it is.
    pub cost: Cost,
    /// What the user should know, each beginning with a field's path.
    pub warnings: Vec<String>,
    /// Until one of several sectors is chosen.
    pub(crate) split: Option<Arc<Split>>,
}

impl Plan {
    /// Plans the mission in `tree`, or lists everything that is wrong with it.
    pub fn new(tree: &Value, defaults: Defaults) -> Result<Self, Error> {
        let Reading { value: (plan, everyone), warnings } =
            input::read(tree, |root| Self::read(&root, defaults))?;
        Self { warnings, ..plan }.split(&everyone)
    }

    /// The plan, and each of its flocks and spawns at its greatest size.
    fn read(root: &Field, defaults: Defaults) -> Option<(Self, Vec<FlockSpec>)> {
        if !matches!(root.value(), Value::Object(_)) {
            return root.fail(format_args!(
                r#"a mission is an object such as {{"origin": {{"lat": 1.35, "lon": 103.82}}}}, not {}"#,
                root.value()
            ));
        }
        let object = root.object(NAMES)?;
        if let Some(version) = object.get("version").filter(|it| it.as_number() != Some(1.0)) {
            version.expected::<()>("1, the only format that this version of swarmtrack reads");
        }
        let origin = Origin::read(&object);
        let seed = object.whole("seed", 0..=u64::MAX).unwrap_or(1);
        let start = object.get("start_time").and_then(|it| start_time::read(&it, defaults.now));
        let start = start.unwrap_or_else(|| start_time::whole_second(defaults.now));
        let duration_s = read_duration_s(&object, defaults);
        let tick_hz = object.whole("tick_hz", 5..=100).unwrap_or(10);
        let sample_hz = object.number("sample_hz", 0.01..=50.0).unwrap_or(1.0);
        let indexes = [("grid", Index::Grid), ("octree", Index::Octree)];
        let index = object.keyword("index", &indexes).unwrap_or(Index::Grid);
        let sectors = object.whole("sectors", 1..=Sector::MOST).unwrap_or(1);
        let mut draft = FlightDraft::read(&object, duration_s, sectors);
        let proximity = std::mem::take(&mut draft.proximity);

        let origin = origin?;
        let frame = origin.frame();
        let (Resolved { airspace, wind, flocks, things, commands }, mut flight) =
            draft.settle(&frame);
        flight.scenario = Scenario { seed, tick_hz, index: index.into(), ..flight.scenario };

        let mut mission = Mission {
            version: 1,
            origin,
            lat: Shorthand,
            lon: Shorthand,
            alt_m: Shorthand,
            seed,
            start_time: start.to_string(),
            duration_s,
            tick_hz,
            sample_hz,
            min_separation_m: flight.scenario.min_separation_m,
            turn_rate_deg_per_s: flight.scenario.turn_rate_deg_per_s,
            wind,
            airspace,
            index,
            sectors,
            drones: Shorthand,
            flocks,
            zones: Vec::new(),
            effectors: Vec::new(),
            modifier_pads: Vec::new(),
            tethers: Vec::new(),
            commands,
            faults: Vec::new(),
            proximity: proximity.iter().map(Into::into).collect(),
        };
        let mut faults = Vec::new();
        for thing in things {
            match thing {
                Thing::Zone(zone) => mission.zones.push(zone),
                Thing::Effector(effector) => mission.effectors.push(effector),
                Thing::Pad(pad) => mission.modifier_pads.push(pad),
                Thing::Tether(tether) => mission.tethers.push(tether),
                Thing::Fault(fault, local) => {
                    mission.faults.push(*fault);
                    faults.push(local);
                }
            }
        }
        let onlookers = Onlookers { proximity: &proximity, faults: faults.len(), sample_hz };
        let plan = Self {
            mission,
            cost: Cost::of(&flight, duration_s, onlookers),
            scenario: flight.scenario,
            commands: flight.commands,
            faults,
            proximity,
            frame,
            start_unix_ms: start.as_millisecond(),
            duration_s,
            sample_hz,
            warnings: Vec::new(),
            split: None,
        };
        Some((plan, flight.everyone))
    }
}

fn read_duration_s(mission: &Object, defaults: Defaults) -> Option<f64> {
    if let Some(default_s) = defaults.duration_s
        && mission.field().value().member("duration_s") == Some(&Value::Null)
    {
        mission.at("duration_s").warn(format_args!(
            "null means endless, but this run must end, so it lasts {default_s} s"
        ));
    }
    mission.number("duration_s", 0.0..=MAX_DURATION_S).or(defaults.duration_s)
}
