//! Drones that are declared together: a flock's fields, and how they become a [`FlockSpec`].
//!
//! To add a field, declare it in [`Flock`] and copy it in `Flock::to_spec`.

mod airframe;
mod battery;
mod colors;
mod flight_plan;
mod list;
mod names;
mod pattern;
mod pattern_checks;
mod properties;
mod registry;
mod rules;
mod sortie_checks;
mod start;
mod survey;
mod times;
mod trips;

use std::sync::Arc;

use serde_json::{Value as Json, json};
use swarmtrack_input::{Field, Object, Value};
use swarmtrack_model::{
    self as model, AtEnd, Battery, FlockSpec, FlocksWith, Ignores, PlanMargins, RuleChanges, Rules,
    Takeoff,
};

pub(crate) use airframe::{SpeedRange, refuse_speed};
pub(crate) use colors::Palette;
pub(crate) use list::read_list;
pub(crate) use pattern_checks::trace;
pub(crate) use registry::{FlockEntry, FlockRegistry};
pub(crate) use rules::{RuleDistances, warn_of_unseen_spacing};
pub(crate) use sortie_checks::option;

use self::airframe::Airframe;
use self::battery::Failsafe;
use self::pattern::{Pattern, PatternDraft};
use self::start::Start;
use self::trips::{DestinationsDraft, Trips};
use crate::fields::{
    Components, Keyword, Keywords, Reader, Record, ValueRange, bearing, boolean, deferred, id,
    list, nested, number, reader, record, value_or_range, whole, word,
};
use crate::geometry::{
    AreaDraft, PlaceContext, PlaceDraft, RouteResolver, read_route, waypoint_options,
};
use crate::limits::{MAX_DRONES, SPEEDS_MPS, TIMES_S};
use crate::{Mission, Place, fixed_wing, forms};

const DEFAULT_SIZE: u32 = 25;

pub(crate) const AT_END: Keywords<AtEnd> = Keywords {
    component: "AtEnd",
    description: "What a flock does after its last waypoint.",
    words: &[
        ("hold", AtEnd::Hold),
        ("loop", AtEnd::Loop),
        ("roam", AtEnd::Roam),
        ("despawn", AtEnd::Despawn),
        ("land", AtEnd::Land),
        ("return", AtEnd::Return),
    ],
};

const TAKEOFF: Keywords<Takeoff> = Keywords {
    component: "Takeoff",
    description: "When a flock leaves its home: at once, or when a command tells it to.",
    words: &[("auto", Takeoff::Auto), ("on_command", Takeoff::OnCommand)],
};

const FLOCKS_WITH: Keywords<FlocksWith> = Keywords {
    component: "FlocksWith",
    description: "Whom a drone flocks with: any drone of its shape and color, or only its own flock.",
    words: &[("same_look", FlocksWith::SameLook), ("own_flock", FlocksWith::OwnFlock)],
};

record! {
    /// Drones that are declared together.
    pub struct Flock {
        /// Letters and digits of any script, `-` and `_`. Default: `flock1`, `flock2` and so on.
        /// Its drones are `<name>-1` to `<name>-<size>`.
        name: String = names::flock_name().or_else(String::new),
        /// Drones in each copy. From `[low, high]`, the seed draws one size for each copy. With
        /// `ids`, the default is their number for each copy.
        size: ValueRange<u32> = value_or_range(whole(1..=MAX_DRONES)).or(DEFAULT_SIZE),
        /// Your own ids for the drones, one each, copy by copy. Not with a range of sizes.
        ids: Option<Vec<String>> = list(id()).annotated("minItems", 1).optional(),
        /// Your own JSON object, of at most 16 KiB. It appears as `user` on the flock's Features.
        properties: Option<Json> =
            reader(properties::read, |_| json!({"type": "object"})).optional(),
        /// With more than 1, the entry makes the flocks `<name>-1` to `<name>-<copies>`.
        copies: u32 = whole(1..=MAX_DRONES).or(1u32),
        /// The flock's center, or an Area to scatter its copies over. By default the seed chooses,
        /// but a mission's only flock starts over the origin.
        start: Option<Start> = deferred(None, forms::place_or_area),
        /// In place of `start`: a Place on the ground, at `up_m` 0 unless stated. The flock appears
        /// there parked, each drone on a pad of its own. An Area scatters its copies. Multirotors only.
        home: Option<Start> = deferred(None, forms::place_or_area),
        /// Only with `home`. Default: `auto`.
        takeoff: Option<Keyword<Takeoff>> = TAKEOFF.optional(),
        /// Clockwise from true north. Default: toward the first waypoint, or else by the seed.
        heading_deg: Option<f64> = bearing().optional(),
        /// Cruise speed. A fixed wing's default is 18. From `[low, high]`, the seed draws one speed
        /// for each copy, to 0.1 m/s.
        speed_mps: Option<ValueRange<f64>> =
            value_or_range(number(SPEEDS_MPS)).annotated("default", airframe::CRUISE_MPS).optional(),
        /// The limits on its motion.
        airframe: Airframe = airframe::kind_or_limits().or_else(Airframe::default),
        /// Waypoints for the flock's center. A flock with none roams.
        route: Vec<Place> = deferred(Vec::new(), forms::route),
        /// Scripted flight, in place of `route` and `rules`.
        pattern: Option<Pattern> = deferred(None, pattern::schema),
        /// Only with `home`: round trips, in place of `route`.
        trips: Option<Trips> = deferred(None, |all| nested::<Trips<DestinationsDraft>>().schema(all)),
        /// What follows the last waypoint.
        at_end: Keyword<AtEnd> = AT_END.or_first(),
        /// Without one, its drones are always at 100%.
        battery: Option<Battery> = nested::<Battery>().optional(),
        /// What its drones do by themselves on a low battery or a lost link.
        failsafe: Option<Failsafe> = nested::<Failsafe>().optional(),
        /// With this, it files a flight plan for each route, pattern and trip, which the answer key holds it to.
        flight_plan: Option<PlanMargins> = nested::<PlanMargins>().optional(),
        /// When it appears, or as soon after as there is room.
        start_s: f64 = number(TIMES_S).or(0.0),
        /// When it disappears, with all its copies. Default: never.
        end_s: Option<f64> = number(TIMES_S).optional(),
        /// Each copy appears this long after the one before.
        stagger_s: f64 = number(TIMES_S).or(0.0),
        /// How its drones steer by their neighbors.
        rules: Rules = deferred(Rules::MULTIROTOR, rules::schema),
        /// Any word. Drones flock only with drones of the same shape and color.
        shape: String = word().or("chevron"),
        /// Any word. Default: one that no other entry has.
        color: String = word().or_else(String::new),
        /// Two drones flock only if both have this.
        flockable: bool = boolean().or(true),
        /// With `own_flock`, copies pass each other and never merge, and a parted drone rejoins.
        flocks_with: Keyword<FlocksWith> = FLOCKS_WITH.or_first(),
        /// Whether drone 1 leads: only it follows the route, and the others follow it.
        leader: bool = boolean().or(false),
        /// What its drones do not plan, steer or brake for, so as to stage an alert.
        ignores: Vec<&'static str> =
            reader(read_ignores, |all| list(IGNORED).schema(all)).or_else(Vec::new),
    }
    checked by names::check_ids
}

impl Flock {
    /// The engine's form of the fields that need nothing else. Resolving fills in the others.
    fn to_spec(&self) -> FlockSpec {
        let ignores = |word| self.ignores.contains(&word);
        FlockSpec {
            ids: self.ids.clone(),
            properties_json: self.properties.as_ref().map(Json::to_string),
            copies: self.copies,
            at_end: self.at_end.value,
            battery: self.battery,
            flight_plan: self.flight_plan,
            failsafe: self.failsafe.clone().unwrap_or_default().to_model(),
            start_s: self.start_s,
            end_s: self.end_s,
            stagger_s: self.stagger_s,
            shape: self.shape.clone(),
            color: self.color.clone(),
            flockable: self.flockable,
            flocks_with: self.flocks_with.value,
            leader: self.leader,
            ignores: Ignores {
                drones: ignores("drones"),
                zones: ignores("zones"),
                airspace: ignores("airspace"),
            },
            ..FlockSpec::new(&self.name, self.size.high)
        }
    }
}

pub(crate) fn schema(all: &mut Components) -> Json {
    nested::<Flock>().schema(all)
}

const IGNORED: Keywords<u8> = Keywords {
    component: "Ignored",
    description: "Other drones, no-fly zones, or the airspace's floor, ceiling and edge.",
    words: &[("drones", 0), ("zones", 1), ("airspace", 2)],
};

/// Reads a list of words, or one alone, and returns them in the standard order without repeats.
fn read_ignores(field: &Field) -> Option<Vec<&'static str>> {
    let mut listed = match field.value() {
        Value::List(_) => list(IGNORED).read(field)?,
        _ => vec![IGNORED.read(field)?],
    };
    listed.sort_by_key(|it| it.value);
    listed.dedup();
    Some(listed.iter().map(|it| it.word).collect())
}

/// A flock whose Places are still as they were written.
#[derive(Debug)]
pub(crate) struct FlockDraft<'a> {
    pub object: Object<'a>,
    /// Its name and color are empty if it states none, until the symbol table assigns them.
    pub spec: FlockSpec,
    stated: Flock,
    rules: RuleChanges,
    start: Option<Start<PlaceDraft<'a>, AreaDraft<'a>>>,
    home: Option<Start<PlaceDraft<'a>, AreaDraft<'a>>>,
    route: Vec<PlaceDraft<'a>>,
    pattern: Option<PatternDraft<'a>>,
    trips: Option<Trips<DestinationsDraft<'a>>>,
}

impl<'a> FlockDraft<'a> {
    pub fn read(field: &Field<'a>) -> Option<Self> {
        let object = field.object(Flock::NAMES)?;
        let stated = Flock::read(&object)?;
        let draft = Self {
            spec: stated.to_spec(),
            stated,
            start: object.get("start").and_then(Start::read),
            home: object.get("home").and_then(Start::read),
            trips: object.get("trips").and_then(|it| nested().read(&it)),
            route: object.get("route").and_then(|it| read_route(&it)).unwrap_or_default(),
            pattern: object.get("pattern").and_then(|it| pattern::read(&it)),
            rules: object.get("rules").and_then(|it| nested().read(&it)).unwrap_or_default(),
            object,
        };
        draft.check_times();
        draft.check_sortie_fields();
        Some(draft)
    }

    /// The heights that a default floor and ceiling must hold.
    pub fn stated_heights_m(&self) -> impl Iterator<Item = f64> {
        let start = self.start.as_ref().and_then(Start::place);
        (start.into_iter().chain(&self.route).filter_map(PlaceDraft::stated_up_m))
            .chain(self.pattern.iter().flat_map(PatternDraft::stated_heights_m))
            .chain(self.trips.iter().flat_map(Trips::stated_heights_m))
    }

    /// Whether the seed is to draw the sizes of its copies.
    pub fn has_size_range(&self) -> bool {
        self.stated.size.low < self.stated.size.high
    }

    /// Has the seed draw from the ranges that it states. Its name must be final.
    pub fn draw(&mut self, seed: u64) {
        let speeds = self.stated.speed_mps;
        if self.has_size_range() || speeds.is_some_and(|it| it.low < it.high) {
            self.spec.draw(
                seed,
                self.stated.size.low,
                speeds.filter(|it| it.low < it.high).map(|it| it.low),
            );
        }
    }

    /// Chooses the cruise speed, the airframe's limits and the rules, given the speeds that
    /// commands set later.
    pub fn resolve_motion(&mut self, commanded: SpeedRange, mission: &Mission) {
        let Self { object, spec, stated, .. } = self;
        let (speeds, airframe) = stated.airframe.resolve(
            object,
            stated.speed_mps,
            commanded.join(SpeedRange::of_legs(&self.route)),
        );
        (stated.speed_mps, spec.speed_mps, spec.airframe) = (Some(speeds), speeds.high, airframe);
        let rate_deg_per_s = mission.turn_rate_deg_per_s;
        fixed_wing::resolve_turn_rate(&object.at("airframe"), &mut spec.airframe, rate_deg_per_s);
        spec.rules = rules::with_defaults(self.rules, &spec.airframe, mission.min_separation_m);
        if let Some(spacing_m) = self.rules.spacing_m {
            warn_of_unseen_spacing(&object.at("rules"), spacing_m, spec.rules.radius_m, "");
        }
        self.check_airframe_can_fly();
    }

    /// The flock for the resolved mission and for the engine. A Place that is refused is left out.
    pub fn resolve(mut self, context: PlaceContext) -> (Flock, FlockSpec) {
        let (object, mut spec) = (self.object.clone(), self.spec.clone());
        let name = spec.name.clone();
        let context = PlaceContext { ignores: spec.ignores, flock: Some(&name), ..context };
        let problem_count = object.field().problem_count();
        let mut resolver = RouteResolver::new(context);
        let (start, local_start) =
            self.start.as_ref().and_then(|it| it.resolve(context, &mut resolver)).unzip();
        let (home, local_home) = self.home.as_ref().and_then(|it| it.resolve_home(context)).unzip();
        let takeoff = home.as_ref().map(|_| self.stated.takeoff.unwrap_or(TAKEOFF.first()));
        spec.start = local_home.or(local_start).unwrap_or(model::Start::Seeded);
        spec.takeoff = takeoff.map(|it| it.value);
        self.check_ground(&spec, context.airspace);

        let (route, local_route) = resolver.resolve_all(&self.route);
        (spec.route, spec.waypoint_options) = (local_route, waypoint_options(&route));
        let (pattern, local_pattern) = self
            .pattern
            .take()
            .and_then(|it| it.resolve(&object.at("pattern"), &spec, (context, &mut resolver)))
            .unzip();
        if let (Some(Pattern::Survey(_)), Some(model::Pattern::Path(corners))) =
            (&pattern, &local_pattern)
            && spec.start == model::Start::Seeded
        {
            spec.start = model::Start::At(corners[0]);
        }
        let (trips, local_trips) = self
            .trips
            .take()
            .and_then(|it| it.resolve(&object.at("trips"), context, spec.ground_m()))
            .unzip();
        (spec.pattern, spec.trips) = (local_pattern, local_trips.map(Arc::new));
        let stated = self.stated;
        spec.heading_deg =
            stated.heading_deg.map(|deg| context.in_frame_deg(deg, start::center(&spec.start)));
        // A refused Place would leave a different pattern, whose problems would only confuse.
        if let Some(pattern) = &spec.pattern
            && object.field().problem_count() == problem_count
        {
            pattern_checks::check(&object, &spec, pattern, context);
        }
        let flock = Flock {
            name,
            color: spec.color.clone(),
            airframe: spec.airframe.into(),
            rules: spec.rules,
            failsafe: stated
                .failsafe
                .clone()
                .or((home.is_some() || stated.battery.is_some()).then(Failsafe::default)),
            start,
            home,
            takeoff,
            route,
            pattern,
            trips,
            ..stated
        };
        (flock, spec)
    }
}
