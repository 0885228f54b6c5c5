//! A mission's tree, turned into everything that a run needs.

use std::sync::Arc;
use std::time::SystemTime;

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_input::{self as input, Error, Field, Object, Reading, Value};
use swarmtrack_model::{Fault, FlockSpec, ProximityRule, Scenario};

use crate::fields::Record;
use crate::flight::FlightDraft;
use crate::mission::{DEFAULT_DURATION_S, Duration};
use crate::sector::Split;
use crate::{Cost, Mission, Observers, Origin, Scheduled, ZoneChange, start_time};

/// The defaults that depend on the caller: the current time, and whether a run must end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Defaults {
    now: SystemTime,
    duration_s: Option<f64>,
}

impl Defaults {
    /// For a run that must end: a mission without `duration_s` lasts two minutes.
    pub fn finite(now: SystemTime) -> Self {
        Self { now, duration_s: Some(DEFAULT_DURATION_S) }
    }

    /// For a run against the clock: a mission without `duration_s` never ends.
    pub fn endless(now: SystemTime) -> Self {
        Self { now, duration_s: None }
    }
}

/// A mission that is ready to run. Its size grows with the text, not with the number of drones.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The mission with every default filled in. Reading it again gives this plan again.
    pub mission: Mission,
    /// What the engine flies.
    pub scenario: Scenario,
    /// The scheduled commands, sorted by time and then by their order in the mission.
    pub commands: Vec<Scheduled>,
    /// When zones with times of their own come into force and end, in order.
    pub zone_changes: Vec<ZoneChange>,
    /// What spoils reports from the start.
    pub faults: Vec<Arc<Fault>>,
    /// What the answer key calls too close.
    pub proximity: Vec<ProximityRule>,
    /// Ties the scenario's meters to the Earth.
    pub frame: LocalFrame,
    /// The start time, in milliseconds since 1970 UTC.
    pub start_unix_ms: i64,
    /// `None` is endless, and only comes from [`Defaults::endless`].
    pub duration_s: Option<f64>,
    /// Samples in each second.
    pub sample_hz: f64,
    /// How much work it is.
    pub cost: Cost,
    /// What the user should know, each beginning with a field's path.
    pub warnings: Vec<String>,
    /// Set while the mission has several sectors and none has been chosen.
    pub(crate) split: Option<Arc<Split>>,
}

impl Plan {
    /// Plans the mission in `tree`, or lists everything that is wrong with it.
    pub fn new(tree: &Value, defaults: Defaults) -> Result<Self, Error> {
        let Reading { value: (plan, all_flocks), warnings } =
            input::read(tree, |root| Self::read(&root, defaults))?;
        Self { warnings, ..plan }.split(&all_flocks)
    }

    /// The plan, and each of its flocks and spawns at its greatest size.
    fn read(root: &Field, defaults: Defaults) -> Option<(Self, Vec<FlockSpec>)> {
        if !matches!(root.value(), Value::Object(_)) {
            return root.fail(format_args!(
                r#"a mission is an object such as {{"origin": {{"lat": 1.35, "lon": 103.82}}}}, not {}"#,
                root.value()
            ));
        }
        let object = root.object(Mission::NAMES)?;
        let origin = Origin::read_from_mission(&object);
        let start = object.get("start_time").and_then(|it| start_time::read(&it, defaults.now));
        let start = start.unwrap_or_else(|| start_time::whole_second(defaults.now));
        warn_if_endless(&object, defaults);
        let mut mission = Mission::read(&object)?;
        let (duration_s, sample_hz) =
            (mission.duration_s.0.or(defaults.duration_s), mission.sample_hz);
        (mission.start_time, mission.duration_s) = (start.to_string(), Duration(duration_s));
        let draft = FlightDraft::read(&object, &mut mission);

        mission.origin = origin?;
        let frame = mission.origin.frame();
        let flight = draft.resolve(&frame, start.as_millisecond(), &mut mission);
        let observers =
            Observers { proximity: &flight.proximity, faults: flight.faults.len(), sample_hz };
        let plan = Self {
            mission,
            cost: Cost::of(&flight, duration_s, observers),
            scenario: flight.scenario,
            commands: flight.commands,
            zone_changes: flight.zone_changes,
            faults: flight.faults,
            proximity: flight.proximity,
            frame,
            start_unix_ms: start.as_millisecond(),
            duration_s,
            sample_hz,
            warnings: Vec::new(),
            split: None,
        };
        Some((plan, flight.all_flocks))
    }
}

fn warn_if_endless(mission: &Object, defaults: Defaults) {
    if let Some(default_s) = defaults.duration_s
        && mission.field().value().member("duration_s") == Some(&Value::Null)
    {
        mission.at("duration_s").warn(format_args!(
            "null means endless, but this run must end, so it lasts {default_s} s"
        ));
    }
}
