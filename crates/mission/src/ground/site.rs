//! Puts Places into local meters, inside an airspace.

use glam::{DVec2, DVec3};
use swarmtrack_geodesy::{Geodetic, LocalFrame, Projection};
use swarmtrack_model::{Airspace, Ignores, Zone};

use super::place::Height;
use super::{Barriers, Place, PlaceDraft, Spot};
use crate::input::{Field, quote};
use crate::limits::REACH_M;
use crate::thing::Names;

/// A frame and the airspace in it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site<'s> {
    pub frame: &'s LocalFrame,
    /// While a default radius is still to be chosen, this has the greatest.
    pub airspace: &'s Airspace,
    pub min_separation_m: f64,
    /// What does not bind those whose Places these are.
    pub ignores: Ignores,
    /// None while the boundary and the zones themselves are settled.
    pub barriers: Option<&'s Barriers>,
    /// For Places that are flown after the start, when a zone that a command removes may be gone.
    pub later: Option<&'s Names>,
    /// The flock whose Places these are, for messages.
    pub flock: Option<&'s str>,
}

impl<'s> Site<'s> {
    pub fn new(frame: &'s LocalFrame, airspace: &'s Airspace, min_separation_m: f64) -> Self {
        Self {
            frame,
            airspace,
            min_separation_m,
            ignores: Ignores::default(),
            barriers: None,
            later: None,
            flock: None,
        }
    }

    /// How far from the origin a Place may be.
    pub fn radius_m(&self) -> f64 {
        let is_round = !self.ignores.airspace && self.airspace.boundary.is_none();
        if is_round { self.airspace.radius_m } else { REACH_M }
    }

    /// Refuses a Place that is beyond the boundary or in a no-fly zone.
    fn check_point(&self, field: &Field, point: DVec3) -> Option<()> {
        let Some(barriers) = self.barriers else { return Some(()) };
        if !self.ignores.airspace && barriers.is_beyond(point.truncate()) {
            return self.barred(field, "is outside airspace.boundary", "airspace");
        }
        self.check_zones(field, "is inside", barriers.around(point))
    }

    /// Refuses a straight leg that leaves the airspace or meets a no-fly zone.
    pub fn check_leg(&self, field: &Field, from: DVec3, to: DVec3) -> Option<()> {
        let (ends, radius_m) = ([from.truncate(), to.truncate()], self.radius_m());
        let reach_m = ends[0].length().max(ends[1].length());
        if reach_m > radius_m {
            let fault = format!("goes past {radius_m} m from the origin, where the airspace ends");
            return self.barred(field, &fault, "airspace");
        }
        let Some(barriers) = self.barriers else { return Some(()) };
        if !self.ignores.airspace && barriers.leaves(ends[0], ends[1]) {
            return self.barred(field, "goes outside airspace.boundary", "airspace");
        }
        self.check_zones(field, "crosses", barriers.along(from, to))
    }

    /// Refuses what `meets` any of these zones, unless they do not bind it.
    pub fn check_zones<'z>(
        &self,
        field: &Field,
        meets: &str,
        mut zones: impl Iterator<Item = &'z Zone>,
    ) -> Option<()> {
        let binds = |zone: &&Zone| !self.later.is_some_and(|names| names.is_removed(&zone.name));
        if !self.ignores.zones
            && let Some(zone) = zones.find(binds)
        {
            return self.barred(
                field,
                &format!("{meets} the no-fly zone {:?}", zone.name),
                "zones",
            );
        }
        Some(())
    }

    /// Refuses a field for a `fault` that the flock would not have if it ignored `what`.
    pub fn barred<T>(&self, field: &Field, fault: &str, what: &str) -> Option<T> {
        let whom = self
            .flock
            .map_or_else(|| "the selected flocks".into(), |it| format!("the flock {}", quote(it)));
        field.fail(format_args!(r#"{fault}; move it, or give {whom} "ignores": ["{what}"]"#))
    }

    /// A true bearing at a point. Away from the origin's meridian, the frame's north is not true north.
    pub fn in_frame_deg(&self, true_deg: f64, point: DVec2) -> f64 {
        if point == DVec2::ZERO {
            return true_deg;
        }
        let frame_north_deg = self.frame.true_course_deg(point.extend(0.0), DVec2::Y);
        (true_deg - frame_north_deg + 360.0) % 360.0
    }

    /// East and north of a spot that is within reach, whether or not it is in the airspace.
    pub fn locate(&self, field: &Field, spot: Spot, up_m: f64) -> Option<DVec2> {
        self.within(spot, up_m, REACH_M).or_else(|| {
            let limit = format!("a mission reaches at most {} km", REACH_M / 1000.0);
            self.too_far(field, spot, REACH_M, &limit)
        })
    }

    fn within(&self, spot: Spot, up_m: f64, radius_m: f64) -> Option<DVec2> {
        let point = match spot {
            Spot::Local { east_m, north_m } => DVec2::new(east_m, north_m),
            // The tangent plane folds the far side of the Earth back toward the origin.
            Spot::Geographic { lat, lon }
                if self.frame.projection() == Projection::Tangent
                    && self.frame.distance_m(lat, lon) > 2.0 * REACH_M =>
            {
                return None;
            }
            Spot::Geographic { lat, lon } => self.frame.to_local_at_up(lat, lon, up_m).truncate(),
        };
        (point.length() <= radius_m).then_some(point)
    }

    fn too_far<T>(&self, field: &Field, spot: Spot, radius_m: f64, limit: &str) -> Option<T> {
        let (distance_m, looks_swapped) = match spot {
            Spot::Local { east_m, north_m } => (DVec2::new(east_m, north_m).length(), false),
            Spot::Geographic { lat, lon } => {
                let distance_m = self.frame.distance_m(lat, lon);
                let may_swap = lon.abs() <= 90.0 && distance_m > 10.0 * radius_m.min(50_000.0);
                (distance_m, may_swap && self.frame.distance_m(lon, lat) <= radius_m)
            }
        };
        let hint = if looks_swapped {
            "; its latitude and longitude look swapped (GeoJSON puts longitude first)"
        } else {
            ""
        };
        field.fail(format_args!("is {} m from the origin, but {limit}{hint}", distance_m.ceil()))
    }
}

/// One flock's way from Place to Place. A Place with no height takes the one before it.
#[derive(Debug)]
pub(crate) struct Walk<'s> {
    site: Site<'s>,
    up_m: f64,
    has_clamped: bool,
}

impl<'s> Walk<'s> {
    pub fn new(site: Site<'s>) -> Self {
        Self { site, up_m: site.airspace.middle_m(), has_clamped: false }
    }

    /// The next Place, which must be inside the airspace, and its local point.
    pub fn settle(&mut self, draft: &PlaceDraft) -> Option<(Place, DVec3)> {
        let (place, point) = self.step(draft, self.site.radius_m())?;
        self.site.check_point(&draft.field, point)?;
        Some((place, point))
    }

    /// The same for a Place that drones only fly around. Just its height must be in the airspace.
    pub fn settle_unvisited(&mut self, draft: &PlaceDraft) -> Option<(Place, DVec3)> {
        self.step(draft, REACH_M)
    }

    fn step(&mut self, draft: &PlaceDraft, radius_m: f64) -> Option<(Place, DVec3)> {
        let PlaceDraft { ref field, spot, height } = *draft;
        let up_m = match (height, spot) {
            (Height::Up(up_m), _) => self.stated(field, up_m),
            (Height::Ellipsoidal(height_m), Spot::Geographic { lat, lon }) => {
                Some(self.clamped(field, Geodetic { lat_deg: lat, lon_deg: lon, height_m }))
            }
            _ => Some(self.up_m),
        };
        self.up_m = up_m.unwrap_or(self.up_m);
        let point = if radius_m < REACH_M {
            self.site.within(spot, self.up_m, radius_m).or_else(|| {
                let limit = format!("airspace.radius_m is {radius_m}");
                self.site.too_far(field, spot, radius_m, &limit)
            })
        } else {
            self.site.locate(field, spot, self.up_m)
        };
        Some((Place { spot, up_m: up_m? }, point?.extend(self.up_m)))
    }

    fn stated(&self, place: &Field, up_m: f64) -> Option<f64> {
        let Airspace { floor_m, ceiling_m, .. } = *self.site.airspace;
        let field = || place.child("up_m", place.value());
        if self.site.ignores.airspace {
            Some(up_m)
        } else if up_m < floor_m {
            field().fail(format_args!("{up_m} is below airspace.floor_m, which is {floor_m}"))
        } else if up_m > ceiling_m {
            field().fail(format_args!("{up_m} is above airspace.ceiling_m, which is {ceiling_m}"))
        } else {
            Some(up_m)
        }
    }

    fn clamped(&mut self, field: &Field, position: Geodetic) -> f64 {
        let Airspace { floor_m, ceiling_m, .. } = *self.site.airspace;
        let wanted_m = self.site.frame.to_local(position).z;
        let up_m = wanted_m.clamp(floor_m, ceiling_m);
        // A line drawn on a map has thousands of these.
        if up_m != wanted_m && !std::mem::replace(&mut self.has_clamped, true) {
            field.warn(format_args!(
                "its height is {wanted_m:.1} m above the origin, outside the band from {floor_m} to \
                 {ceiling_m}, so it is flown at {up_m}; later ones of this flock are clamped too"
            ));
        }
        up_m
    }
}
