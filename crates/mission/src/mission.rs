//! The top-level fields of a mission.

use serde::Serialize;
use serde_json::{Value as Json, json};
use swarmtrack_input::Field;
use swarmtrack_model::{IndexKind, Sector, Wind};

use crate::fields::{
    Components, Keyword, Keywords, Member, Reader, Record, annotate, deferred, nested, number,
    number_schema, reader, record, to_schema, whole,
};
use crate::fixed_wing::default_turn_rate_deg_per_s;
use crate::geometry::{AreaDraft, PlaceDraft};
use crate::limits::{
    HEIGHTS_M, LATITUDES_DEG, LONGITUDES_DEG, MAX_COMMANDS, MAX_DRONES, MAX_FAULTS,
    MAX_FLOCK_ENTRIES, MAX_PROXIMITY_RULES, MAX_THINGS, TIMES_S, TURN_RATES_DEG_PER_S,
};
use crate::{
    Airspace, Command, Effector, Fault, Flock, ModifierPad, Origin, ProximityRule, Tether, Zone,
    command, flock, origin, start_time,
};

/// For a run that must end.
pub(crate) const DEFAULT_DURATION_S: f64 = 120.0;

const INDEX: Keywords<IndexKind> = Keywords {
    component: "Index",
    description: "The index that finds a drone's neighbors.",
    words: &[("grid", IndexKind::Grid), ("octree", IndexKind::Octree)],
};

record! {
    /// Where, when and who flies. Only a position is required: `origin`, or `lat` and `lon`.
    ///
    /// In an answer, every default is filled in. That resolved mission is valid input, and gives the
    /// same tracks again.
    pub struct Mission {
        /// The mission format.
        version: u32 = reader(read_version, |all| whole(1..=1).schema(all)).or(1u32),
        /// The point that east, north and up are measured from.
        origin: Origin = deferred(Origin::default(), origin::schema),
        /// Shorthand for `origin.lat`.
        lat: Option<f64> = deferred(None, |_| number_schema(LATITUDES_DEG)),
        /// Shorthand for `origin.lon`.
        lon: Option<f64> = deferred(None, |_| number_schema(LONGITUDES_DEG)),
        /// Shorthand for `origin.alt_m`.
        alt_m: Option<f64> = deferred(None, |_| number_schema(HEIGHTS_M)),
        /// The only source of randomness.
        seed: u64 = seed().or(1u64),
        /// When the mission starts. It only labels the output: nothing waits for it.
        start_time: String = deferred(String::new(), start_time::schema),
        /// How long the mission lasts. A live run without it is endless, which resolves to null.
        duration_s: Duration = duration(),
        /// Physics steps per second.
        tick_hz: u32 = whole(5..=100).or(10u32),
        /// Output positions per drone per second. It never changes the motion.
        sample_hz: f64 = number(0.01..=50.0).or(1.0),
        /// The guaranteed distance between drones. 0 gives classic boids, which may collide.
        min_separation_m: f64 = number(0.0..=1000.0).or(5.0),
        /// When the answer key calls two drones too close. Default: one rule, `near_miss`, at
        /// `min_separation_m`, or at 5 m if that is 0.
        proximity: Vec<ProximityRule> = records::<ProximityRule, _>(MAX_PROXIMITY_RULES),
        /// The default of each fixed wing's `airframe.turn_rate_deg_per_s`. Without it, this is the
        /// default wing's rate, and a wing that cannot turn so fast has its own.
        turn_rate_deg_per_s: f64 = number(TURN_RATES_DEG_PER_S).or_else(default_turn_rate_deg_per_s),
        /// Default: still air.
        wind: Option<Wind> = nested::<Wind>().optional(),
        /// Where drones may be.
        airspace: Airspace =
            deferred(Airspace::UNSTATED, |all| nested::<Airspace<AreaDraft>>().schema(all)),
        /// How neighbors are found.
        index: Keyword<IndexKind> = INDEX.or_first(),
        /// How many independent cells the airspace is split into, for many machines to share.
        sectors: u32 = whole(1..=Sector::MOST).or(1u32),
        /// Shorthand for one flock of this size, named `swarm`. Not together with `flocks`.
        drones: Option<u32> = deferred(None, |all| whole(0..=MAX_DRONES).schema(all)),
        /// Who flies. Without this or `drones`, one flock of 25.
        flocks: Vec<Flock> = entries(MAX_FLOCK_ENTRIES, flock::schema),
        /// No-fly zones, and zones that are only watched.
        zones: Vec<Zone> = records::<Zone<AreaDraft>, _>(MAX_THINGS),
        /// Pulls and pushes.
        effectors: Vec<Effector> = records::<Effector<PlaceDraft>, _>(MAX_THINGS),
        /// Areas that change the drones that fly over them.
        modifier_pads: Vec<ModifierPad> = records::<ModifierPad<AreaDraft>, _>(MAX_THINGS),
        /// Pairs of drones that keep their distance.
        tethers: Vec<Tether> = records::<Tether, _>(MAX_THINGS),
        /// Scheduled commands, in any order. Those with the same time apply in the order listed.
        commands: Vec<Command> = entries(MAX_COMMANDS, |all| {
            let schema = command::schema(all);
            all.define("Command", schema)
        }),
        /// What spoils the reports. Tracks stay true.
        faults: Vec<Fault> = records::<Fault<AreaDraft>, _>(MAX_FAULTS),
    }
}

to_schema!(Mission, |all: &mut Components| {
    let example = json!({"origin": {"lat": 1.3521, "lon": 103.8198}});
    annotate(<Mission as Record>::schema(all), "examples", [example])
});

/// Seconds, or `None` for an endless run. Unlike other missing values, that is written as null.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Duration(pub Option<f64>);

fn duration<'a>() -> impl Member<'a, Duration> {
    reader(|field| Some(Duration(field.number(TIMES_S))), |_| number_schema(TIMES_S))
        .annotated("type", ["number", "null"])
        .annotated("default", DEFAULT_DURATION_S)
        .or_else(|| Duration(None))
}

fn seed<'a>() -> impl Reader<'a, u64> {
    let schema = |_: &mut Components| json!({"type": "integer", "format": "int64", "minimum": 0});
    reader(|field| field.whole(0..=u64::MAX), schema)
}

fn read_version(field: &Field) -> Option<u32> {
    let only = "1, the only format that this version of swarmtrack reads";
    if field.as_number() == Some(1.0) { Some(1) } else { field.expected(only) }
}

/// A list that the second pass fills in.
fn entries<'a, T>(most: usize, item: fn(&mut Components) -> Json) -> impl Member<'a, Vec<T>> {
    deferred(Vec::new(), move |all| json!({"type": "array", "items": item(all), "maxItems": most}))
}

/// The same for a list that is read as records of type `R`.
fn records<'a, R: Record<'a>, T>(most: usize) -> impl Member<'a, Vec<T>> {
    entries(most, |all| nested::<R>().schema(all))
}
