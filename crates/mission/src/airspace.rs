//! Where drones may be. A default limit widens to hold the mission, and a stated one never changes.

use std::f64::consts::{PI, SQRT_2};

use geo::{Area as _, Euclidean, Length, LinesIter};
use swarmtrack_model::{self as model, FlockSpec, Region, Scenario};

use crate::Area;
use crate::extent::{Extent, farthest_in_m};
use crate::fields::{Reader, nested, number, record};
use crate::geometry::{AreaDraft, PlaceContext, area};
use crate::limits::{HEIGHTS_M, REACH_M};
use swarmtrack_input::{Field, Object};

const FLOOR_M: f64 = 30.0;
const CEILING_M: f64 = 120.0;
const MIN_BAND_M: f64 = model::Airspace::MIN_BAND_M;
/// The room that a widened limit leaves beyond a stated height.
const HEADROOM_M: f64 = 20.0;
/// Between a boundary and the radius around it, so that no drone steers for both.
const BOUNDARY_MARGIN_M: f64 = 500.0;
/// Past this, a flat frame is stretched by more than 250 parts in a million.
const FAR_M: f64 = 250_000.0;

record! {
    /// An upright cylinder around the origin, or the sky over a boundary. Drones never leave it.
    pub struct Airspace<A = Area> from AreaDraft<'a> {
        /// The least height above the origin. The default drops to hold any stated height.
        floor_m: Option<f64> = number(HEIGHTS_M).annotated("default", FLOOR_M).optional(),
        /// The greatest, at least 2 m above the floor. The default rises to hold any stated height.
        ceiling_m: Option<f64> = number(HEIGHTS_M).annotated("default", CEILING_M).optional(),
        /// The default holds every flock and Place with a quarter to spare, and is at least 1000.
        radius_m: Option<f64> = number(2.0..=REACH_M).optional(),
        /// The Area that drones stay over, in place of `radius_m`.
        boundary: Option<A> = area().optional(),
    }
}

impl<A> Airspace<A> {
    pub(crate) const UNSTATED: Self =
        Self { floor_m: None, ceiling_m: None, radius_m: None, boundary: None };
}

impl Airspace {
    pub(crate) fn new(local: &model::Airspace, boundary: Option<Area>) -> Self {
        let radius_m = Some(local.radius_m).filter(|_| boundary.is_none());
        Self { floor_m: Some(local.floor_m), ceiling_m: Some(local.ceiling_m), radius_m, boundary }
    }
}

/// The limits that a mission states.
#[derive(Debug)]
pub(crate) struct AirspaceDraft<'a> {
    field: Field<'a>,
    stated: Airspace<AreaDraft<'a>>,
}

impl<'a> AirspaceDraft<'a> {
    pub fn read(mission: &Object<'a>) -> Self {
        let field = mission.at("airspace");
        let stated = mission.get("airspace").and_then(|it| nested().read(&it));
        let mut stated: Airspace<AreaDraft> = stated.unwrap_or(Airspace::UNSTATED);
        if let Some(boundary) = stated.boundary.as_ref().filter(|_| stated.radius_m.is_some()) {
            boundary.field.refuse("takes the place of radius_m; keep one");
        }
        let floor_m = stated.floor_m.unwrap_or(*HEIGHTS_M.start());
        let ceiling_m = stated.ceiling_m.unwrap_or(*HEIGHTS_M.end());
        if ceiling_m - floor_m < MIN_BAND_M {
            field.refuse(format_args!(
                "ceiling_m ({ceiling_m}) must be at least {MIN_BAND_M} m above floor_m ({floor_m})"
            ));
            (stated.floor_m, stated.ceiling_m) = (None, None);
        }
        Self { field, stated }
    }

    /// An airspace whose floor and ceiling hold `heights_m`. Its radius is the stated one, or
    /// [`REACH_M`] until [`Self::fit`] chooses one.
    pub fn band(&self, heights_m: impl Iterator<Item = f64>) -> model::Airspace {
        let (mut floor_m, mut ceiling_m) = (FLOOR_M, CEILING_M);
        // Near the origin's height the headroom shrinks, so that the floor stays above ground.
        let below = |up_m: f64, least_m: f64, most_m: f64| {
            (up_m - (up_m.abs() / 2.0).clamp(least_m, most_m)).floor()
        };
        for up_m in heights_m {
            if up_m < FLOOR_M + 1.0 {
                floor_m = floor_m.min(below(up_m, 1.0, HEADROOM_M));
            } else if up_m > CEILING_M - 1.0 {
                ceiling_m = ceiling_m.max((up_m + HEADROOM_M).ceil());
            }
        }
        match (self.stated.floor_m, self.stated.ceiling_m) {
            (Some(stated_m), None) if ceiling_m - stated_m < MIN_BAND_M => {
                ceiling_m = stated_m + (CEILING_M - FLOOR_M);
            }
            (None, Some(stated_m)) if stated_m - floor_m < MIN_BAND_M => {
                floor_m = below(stated_m, MIN_BAND_M + 1.0, CEILING_M - FLOOR_M);
            }
            _ => {}
        }
        model::Airspace {
            floor_m: self.stated.floor_m.unwrap_or(floor_m.max(*HEIGHTS_M.start())),
            ceiling_m: self.stated.ceiling_m.unwrap_or(ceiling_m.min(*HEIGHTS_M.end())),
            radius_m: self.stated.radius_m.unwrap_or(REACH_M),
            boundary: None,
        }
    }

    /// Gives the band its boundary, if one is stated, and a radius well outside that.
    pub fn with_boundary(&self, context: PlaceContext) -> (model::Airspace, Option<Area>) {
        let Some((area, region)) = self.stated.boundary.as_ref().and_then(|it| it.resolve(context))
        else {
            return (context.airspace.clone(), None);
        };
        let radius_m = (1.1 * farthest_in_m(&region)).ceil() + BOUNDARY_MARGIN_M;
        (model::Airspace { radius_m, boundary: Some(region), ..*context.airspace }, Some(area))
    }

    /// Gives the scenario its radius if none was stated, and refuses one that cannot hold it.
    pub fn fit(&self, scenario: &mut Scenario, extent: &Extent) {
        if scenario.airspace.boundary.is_none() {
            scenario.airspace.radius_m = self.stated.radius_m.unwrap_or_else(|| extent.radius_m());
        }
        let radius_m =
            scenario.airspace.boundary.as_ref().map_or(scenario.airspace.radius_m, farthest_in_m);
        if radius_m > FAR_M {
            self.field.warn(format_args!(
                "reaches {} km from the origin; past {} km, distances and speeds on the ground \
                 differ from the stated ones by 0.03% or more",
                (radius_m / 1000.0).ceil(),
                FAR_M / 1000.0
            ));
        }
        let drones: u64 = scenario.flocks.iter().map(kept_apart_at_start).sum();
        let gap_m = scenario.min_separation_m;
        let band_m = scenario.airspace.band_m();
        // Balls of the separation's diameter around the drones, in their densest packing.
        let room = area_m2(&scenario.airspace, gap_m / 2.0) * (band_m + gap_m) * SQRT_2
            / (gap_m * gap_m * gap_m);
        if drones as f64 > room {
            self.field.refuse(format_args!(
                "{drones} drones do not fit {gap_m} m apart in an airspace that reaches {radius_m:.0} m \
                 and has a band of {band_m} m, which holds fewer than {}; enlarge the airspace, or lower the number \
                 of drones or min_separation_m",
                room.ceil()
            ));
        }
    }
}

/// How many of a flock's drones must fit the airspace at once. Later ones wait for room.
fn kept_apart_at_start(flock: &FlockSpec) -> u64 {
    if flock.start_s > 0.0 || flock.ignores.drones || flock.ignores.airspace {
        return 0;
    }
    if flock.stagger_s > 0.0 { flock.size_of(0).into() } else { flock.drone_count() }
}

/// An upper bound on the area of an airspace that is grown by `margin_m`.
pub(crate) fn area_m2(airspace: &model::Airspace, margin_m: f64) -> f64 {
    let disk_m2 = |radius_m: f64| PI * (radius_m + margin_m) * (radius_m + margin_m);
    match &airspace.boundary {
        None => disk_m2(airspace.radius_m),
        Some(Region::Circle { radius_m, .. }) => disk_m2(*radius_m),
        Some(Region::Polygons(polygons)) => {
            let edges_m: f64 = polygons.lines_iter().map(|edge| Euclidean.length(&edge)).sum();
            polygons.unsigned_area() + edges_m * margin_m + polygons.0.len() as f64 * disk_m2(0.0)
        }
    }
}
