//! Reads one flock, and settles it in an airspace.

use glam::DVec2;
use swarmtrack_model::{self as model, FlockSpec};

use super::start::StartDraft;
use super::{AtEnd, Flock, Rules, airframe, names, properties};
use crate::ground::{PlaceDraft, Site, Walk, read_route};
use crate::input::{Field, Object};
use crate::limits::MAX_DRONES;
use crate::unbuilt;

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
    "at_end",
    "rules",
    "shape",
    "color",
    "flockable",
];

pub(super) const DEFAULT_SIZE: u32 = 25;

/// A flock whose Places are still as they were written.
#[derive(Debug)]
pub(crate) struct FlockDraft<'a> {
    pub(super) object: Object<'a>,
    /// With no start or route yet, and an empty color if it states none.
    pub(super) flock: Flock,
    start: Option<StartDraft<'a>>,
    route: Vec<PlaceDraft<'a>>,
}

impl<'a> FlockDraft<'a> {
    pub fn read(field: &Field<'a>, default_name: String, min_separation_m: f64) -> Option<Self> {
        let object = field.object(NAMES, unbuilt::FLOCK)?;
        let name = object.get("name").and_then(|it| names::read_name(&it));
        let size = object.whole("size", 1..=MAX_DRONES);
        let copies = object.whole("copies", 1..=MAX_DRONES).unwrap_or(1);
        let ids = object.get("ids").and_then(|it| names::read_ids(&it, size, copies));
        let start = object.get("start").and_then(StartDraft::read);
        let route = object.get("route").and_then(|it| read_route(&it)).unwrap_or_default();
        let (speed_mps, airframe) = airframe::read(&object);
        let word = |name| names::read_word(&object.get(name)?);
        let flock = Flock {
            name: name.unwrap_or(default_name),
            size: size.or(ids.as_ref().map(|ids| ids.len() as u32)).unwrap_or(DEFAULT_SIZE),
            ids,
            properties: object.get("properties").and_then(|it| properties::read(&it)),
            copies,
            start: None,
            heading_deg: object.number("heading_deg", 0.0..=360.0).map(|deg| deg % 360.0),
            speed_mps,
            airframe,
            route: Vec::new(),
            at_end: object.keyword("at_end", AtEnd::KEYWORDS, &[]).unwrap_or(AtEnd::Hold),
            rules: Rules::read(object.get("rules"), min_separation_m),
            shape: word("shape").unwrap_or_else(|| "chevron".into()),
            color: word("color").unwrap_or_default(),
            flockable: object.boolean("flockable").unwrap_or(true),
        };
        Some(Self { object, flock, start, route })
    }

    /// The heights that the airspace must hold.
    pub fn stated_heights_m(&self) -> impl Iterator<Item = f64> {
        let start = self.start.as_ref().and_then(StartDraft::place);
        start.into_iter().chain(&self.route).filter_map(PlaceDraft::stated_up_m)
    }

    /// The flock for the resolved mission and for the engine. A Place that is refused is left out.
    pub fn settle(self, site: Site) -> (Flock, FlockSpec) {
        let mut walk = Walk::new(site);
        let (start, local_start) = self.start.and_then(|it| it.settle(site, &mut walk)).unzip();
        let (route, local_route) = self.route.iter().filter_map(|it| walk.settle(it)).unzip();
        let flock = Flock { start, route, ..self.flock };
        let start = local_start.unwrap_or(model::Start::Seeded);
        let spec = FlockSpec {
            ids: flock.ids.clone(),
            properties_json: flock.properties.as_ref().map(ToString::to_string),
            copies: flock.copies,
            heading_deg: flock.heading_deg.map(|true_deg| in_frame_deg(true_deg, &start, site)),
            start,
            speed_mps: flock.speed_mps,
            airframe: flock.airframe.into(),
            route: local_route,
            at_end: flock.at_end.into(),
            rules: flock.rules.into(),
            shape: flock.shape.clone(),
            color: flock.color.clone(),
            flockable: flock.flockable,
            ..FlockSpec::new(&flock.name, flock.size)
        };
        (flock, spec)
    }
}

/// Away from the origin's meridian, the frame's north is not true north.
fn in_frame_deg(true_deg: f64, start: &model::Start, site: Site) -> f64 {
    let center = match start {
        model::Start::Seeded => DVec2::ZERO,
        model::Start::At(point) => point.truncate(),
        model::Start::Within(region) => region.bounds().0.midpoint(region.bounds().1),
    };
    if center == DVec2::ZERO {
        return true_deg;
    }
    let frame_north_deg = site.frame.true_course_deg(center.extend(0.0), DVec2::Y);
    (true_deg - frame_north_deg + 360.0) % 360.0
}
