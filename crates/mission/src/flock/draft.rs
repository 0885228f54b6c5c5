//! Reads one flock, and settles it in an airspace.

use glam::DVec2;
use swarmtrack_model::{self as model, FlockSpec, Ignores};

use super::airframe::AirframeDraft;
use super::pattern::PatternDraft;
use super::start::StartDraft;
use super::{AtEnd, Flock, Ignored, Speeds, flyable, names, properties, rules};
use crate::ground::{PlaceDraft, Site, Walk, read_route};
use crate::input::{Field, Object, Value};
use crate::limits::{MAX_DRONES, TIMES_S};

const NAMES: &[&str] = &[
    "name",
    "size",
    "ids",
    "properties",
    "copies",
    "start",
    "heading_deg",
    "speed_mps",
    "airframe",
    "route",
    "pattern",
    "at_end",
    "start_s",
    "end_s",
    "stagger_s",
    "rules",
    "shape",
    "color",
    "flockable",
    "leader",
    "ignores",
];

pub(super) const DEFAULT_SIZE: u32 = 25;

/// A flock whose Places are still as they were written.
#[derive(Debug)]
pub(crate) struct FlockDraft<'a> {
    pub object: Object<'a>,
    /// With no Places or speeds yet, a true heading, and an empty name or color if it states none.
    pub spec: FlockSpec,
    properties: Option<serde_json::Value>,
    airframe: AirframeDraft,
    start: Option<StartDraft<'a>>,
    route: Vec<PlaceDraft<'a>>,
    pattern: Option<PatternDraft<'a>>,
}

impl<'a> FlockDraft<'a> {
    pub fn read(field: &Field<'a>, min_separation_m: f64) -> Option<Self> {
        let object = field.object(NAMES)?;
        let name = object.get("name").and_then(|it| names::read_name(&it)).unwrap_or_default();
        let size = object.whole("size", 1..=MAX_DRONES);
        let copies = object.whole("copies", 1..=MAX_DRONES).unwrap_or(1);
        let ids = object.get("ids").and_then(|it| names::read_ids(&it, size, copies));
        let size = size.or(ids.as_ref().map(|ids| ids.len() as u32)).unwrap_or(DEFAULT_SIZE);
        let start = object.get("start").and_then(StartDraft::read);
        let route = object.get("route").and_then(|it| read_route(&it)).unwrap_or_default();
        let pattern = object.get("pattern").and_then(|it| PatternDraft::read(&it));
        let airframe = AirframeDraft::read(&object);
        let properties = object.get("properties").and_then(|it| properties::read(&it));
        let word = |name| names::read_word(&object.get(name)?);
        let spec = FlockSpec {
            ids,
            properties_json: properties.as_ref().map(ToString::to_string),
            copies,
            heading_deg: object.number("heading_deg", 0.0..=360.0).map(|deg| deg % 360.0),
            at_end: AtEnd::read(&object).into(),
            start_s: object.number("start_s", TIMES_S).unwrap_or(0.0),
            end_s: object.number("end_s", TIMES_S),
            stagger_s: object.number("stagger_s", TIMES_S).unwrap_or(0.0),
            rules: rules::read(object.get("rules"), airframe.is_wing(), min_separation_m),
            shape: word("shape").unwrap_or_else(|| "chevron".into()),
            color: word("color").unwrap_or_default(),
            flockable: object.boolean("flockable").unwrap_or(true),
            leader: object.boolean("leader").unwrap_or(false),
            ignores: object.get("ignores").and_then(|it| read_ignores(&it)).unwrap_or_default(),
            ..FlockSpec::new(&name, size)
        };
        check_times(&object, &spec);
        Some(Self { object, spec, properties, airframe, start, route, pattern })
    }

    /// The heights that the airspace must hold.
    pub fn stated_heights_m(&self) -> impl Iterator<Item = f64> {
        let start = self.start.as_ref().and_then(StartDraft::place);
        let pattern = self.pattern.iter().flat_map(PatternDraft::places);
        start.into_iter().chain(&self.route).chain(pattern).filter_map(PlaceDraft::stated_up_m)
    }

    /// Fixes the cruise speed and the airframe, given the speeds that commands set `later`.
    pub fn settle_speeds(&mut self, later: Speeds) {
        (self.spec.speed_mps, self.spec.airframe) = self.airframe.settle(&self.object, later);
    }

    /// The flock for the resolved mission and for the engine. A Place that is refused is left out.
    pub fn settle(self, site: Site) -> (Flock, FlockSpec) {
        let Self { spec, properties, .. } = self;
        let site = Site { ignores: spec.ignores, flock: Some(&spec.name), ..site };
        let problem_count = self.object.field().problem_count();
        let mut walk = Walk::new(site);
        let (start, local_start) = self.start.and_then(|it| it.settle(site, &mut walk)).unzip();
        let (route, local_route) = self.route.iter().filter_map(|it| walk.settle(it)).unzip();
        let (pattern, local_pattern) = self.pattern.and_then(|it| it.settle(&mut walk)).unzip();
        let flock = Flock {
            name: spec.name.clone(),
            size: spec.size,
            ids: spec.ids.clone(),
            properties,
            copies: spec.copies,
            start,
            heading_deg: spec.heading_deg,
            speed_mps: spec.speed_mps,
            airframe: spec.airframe.into(),
            route,
            pattern,
            at_end: spec.at_end.into(),
            start_s: spec.start_s,
            end_s: spec.end_s,
            stagger_s: spec.stagger_s,
            rules: spec.rules.into(),
            shape: spec.shape.clone(),
            color: spec.color.clone(),
            flockable: spec.flockable,
            leader: spec.leader,
            ignores: Ignored::list(spec.ignores),
        };
        let start = local_start.unwrap_or(model::Start::Seeded);
        let heading_deg = spec.heading_deg.map(|deg| site.in_frame_deg(deg, center(&start)));
        let local = FlockSpec {
            heading_deg,
            start,
            route: local_route,
            pattern: local_pattern,
            ..spec.clone()
        };
        // With a Place missing, the pattern is not the one that was meant.
        if let Some(pattern) = &local.pattern
            && self.object.field().problem_count() == problem_count
        {
            flyable::check(&self.object, &local, pattern, site);
        }
        (flock, local)
    }
}

fn center(start: &model::Start) -> DVec2 {
    match start {
        model::Start::Seeded => DVec2::ZERO,
        model::Start::At(point) => point.truncate(),
        model::Start::Within(region) => region.bounds().0.midpoint(region.bounds().1),
    }
}

/// A list of words, or one alone.
fn read_ignores(field: &Field) -> Option<Ignores> {
    let word = |field: Field| field.keyword(Ignored::KEYWORDS);
    let listed = match field.value() {
        Value::List(_) => field.each(word)?,
        _ => vec![word(field.clone())?],
    };
    Some(Ignores {
        drones: listed.contains(&Ignored::Drones),
        zones: listed.contains(&Ignored::Zones),
        airspace: listed.contains(&Ignored::Airspace),
    })
}

fn check_times(flock: &Object, spec: &FlockSpec) {
    let FlockSpec { start_s, stagger_s, copies, .. } = *spec;
    if stagger_s > 0.0 && copies == 1 {
        flock
            .at("stagger_s")
            .warn("delays each copy after the first, so without copies it has no effect");
    }
    let last_s = start_s + stagger_s * f64::from(copies - 1);
    match spec.end_s {
        Some(end_s) if end_s <= start_s => flock
            .at("end_s")
            .refuse(format_args!("must be after start_s, which is {start_s}, not {end_s}")),
        Some(end_s) if end_s <= last_s => flock.at("end_s").warn(format_args!(
            "is {end_s}, but the last copy is due at {last_s} s, so some copies never appear"
        )),
        _ => {}
    }
}
