//! Puts Places into local meters, inside an airspace.

use glam::{DVec2, DVec3};
use swarmtrack_geodesy::{Geodetic, LocalFrame, Projection};
use swarmtrack_model::{Airspace, Ignores, Zone};

use super::place::Height;
use super::{Coordinates, Place, PlaceDraft, Restrictions};
use crate::limits::REACH_M;
use crate::thing::ThingNames;
use swarmtrack_input::{Field, quote};

/// What a Place is converted with and checked against.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlaceContext<'s> {
    pub frame: &'s LocalFrame,
    /// Until a default radius is chosen, its radius is [`REACH_M`].
    pub airspace: &'s Airspace,
    pub min_separation_m: f64,
    /// What the drones that will fly to the Place ignore.
    pub ignores: Ignores,
    /// None while the boundary and the zones themselves are being resolved.
    pub restrictions: Option<&'s Restrictions>,
    /// Set for Places that are flown after the start. A zone that any command removes may be gone
    /// by then, so it is not checked.
    pub later: Option<&'s ThingNames>,
    /// The flock whose Places these are, for messages.
    pub flock: Option<&'s str>,
}

impl<'s> PlaceContext<'s> {
    pub fn new(frame: &'s LocalFrame, airspace: &'s Airspace, min_separation_m: f64) -> Self {
        Self {
            frame,
            airspace,
            min_separation_m,
            ignores: Ignores::default(),
            restrictions: None,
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
    pub fn check_point(&self, field: &Field, point: DVec3) -> Option<()> {
        let Some(restrictions) = self.restrictions else { return Some(()) };
        if !self.ignores.airspace && restrictions.is_outside_boundary(point.truncate()) {
            return self.refuse_unless_ignored(field, "is outside airspace.boundary", "airspace");
        }
        self.check_zones(field, "is inside", restrictions.zones_containing(point))
    }

    /// Refuses a stated height that is below the floor or above the ceiling.
    pub fn check_height(&self, field: &Field, up_m: f64) -> Option<()> {
        let Airspace { floor_m, ceiling_m, .. } = *self.airspace;
        if self.ignores.airspace {
            Some(())
        } else if up_m < floor_m {
            field.fail(format_args!("{up_m} is below airspace.floor_m, which is {floor_m}"))
        } else if up_m > ceiling_m {
            field.fail(format_args!("{up_m} is above airspace.ceiling_m, which is {ceiling_m}"))
        } else {
            Some(())
        }
    }

    /// Refuses a straight leg that leaves the airspace or meets a no-fly zone.
    pub fn check_leg(&self, field: &Field, from: DVec3, to: DVec3) -> Option<()> {
        swarmtrack_cancel::checkpoint();
        let (ends, radius_m) = ([from.truncate(), to.truncate()], self.radius_m());
        let reach_m = ends[0].length().max(ends[1].length());
        if reach_m > radius_m {
            let problem =
                format!("goes past {radius_m} m from the origin, where the airspace ends");
            return self.refuse_unless_ignored(field, &problem, "airspace");
        }
        let Some(restrictions) = self.restrictions else { return Some(()) };
        if !self.ignores.airspace && restrictions.leaves_boundary(ends[0], ends[1]) {
            return self.refuse_unless_ignored(field, "goes outside airspace.boundary", "airspace");
        }
        self.check_zones(field, "crosses", restrictions.zones_along(from, to))
    }

    /// Refuses a field if any of `zones` applies to it. `meets` is the verb of the message.
    pub fn check_zones<'z>(
        &self,
        field: &Field,
        meets: &str,
        mut zones: impl Iterator<Item = &'z Zone>,
    ) -> Option<()> {
        let applies = |zone: &&Zone| !self.later.is_some_and(|names| names.is_removed(&zone.name));
        if !self.ignores.zones
            && let Some(zone) = zones.find(applies)
        {
            return self.refuse_unless_ignored(
                field,
                &format!("{meets} the no-fly zone {:?}", zone.name),
                "zones",
            );
        }
        Some(())
    }

    /// Refuses a field, and suggests adding `what` to the flock's `ignores`.
    pub fn refuse_unless_ignored<T>(&self, field: &Field, problem: &str, what: &str) -> Option<T> {
        let whom = self
            .flock
            .map_or_else(|| "the selected flocks".into(), |it| format!("the flock {}", quote(it)));
        field.fail(format_args!(r#"{problem}; move it, or give {whom} "ignores": ["{what}"]"#))
    }

    /// Converts a true bearing at a point to the frame's. They differ away from the origin's
    /// meridian.
    pub fn in_frame_deg(&self, true_deg: f64, point: DVec2) -> f64 {
        if point == DVec2::ZERO {
            return true_deg;
        }
        let frame_north_deg = self.frame.true_course_deg(point.extend(0.0), DVec2::Y);
        (true_deg - frame_north_deg + 360.0) % 360.0
    }

    /// East and north of a position within [`REACH_M`], whether or not it is in the airspace.
    pub fn locate(&self, field: &Field, coordinates: Coordinates, up_m: f64) -> Option<DVec2> {
        self.within(coordinates, up_m, REACH_M).or_else(|| {
            let limit = format!("a mission reaches at most {} km", REACH_M / 1000.0);
            self.too_far(field, coordinates, REACH_M, &limit)
        })
    }

    /// The same for a position that must be within `radius_m`.
    pub fn locate_within(
        &self,
        field: &Field,
        coordinates: Coordinates,
        up_m: f64,
        radius_m: f64,
    ) -> Option<DVec2> {
        if radius_m >= REACH_M {
            return self.locate(field, coordinates, up_m);
        }
        self.within(coordinates, up_m, radius_m).or_else(|| {
            self.too_far(field, coordinates, radius_m, &format!("airspace.radius_m is {radius_m}"))
        })
    }

    fn within(&self, coordinates: Coordinates, up_m: f64, radius_m: f64) -> Option<DVec2> {
        // Every Place of a mission passes here.
        swarmtrack_cancel::checkpoint();
        let point = match coordinates {
            Coordinates::Local { east_m, north_m } => DVec2::new(east_m, north_m),
            // The tangent plane folds the far side of the Earth back toward the origin.
            Coordinates::Geographic { lat, lon }
                if self.frame.projection() == Projection::Tangent
                    && self.frame.distance_m(lat, lon) > 2.0 * REACH_M =>
            {
                return None;
            }
            Coordinates::Geographic { lat, lon } => {
                self.frame.to_local_at_up(lat, lon, up_m).truncate()
            }
        };
        (point.length() <= radius_m).then_some(point)
    }

    fn too_far<T>(
        &self,
        field: &Field,
        coordinates: Coordinates,
        radius_m: f64,
        limit: &str,
    ) -> Option<T> {
        let (distance_m, looks_swapped) = match coordinates {
            Coordinates::Local { east_m, north_m } => (DVec2::new(east_m, north_m).length(), false),
            Coordinates::Geographic { lat, lon } => {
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

/// Resolves one flock's Places in order, since a Place with no height takes that of the one before.
#[derive(Debug)]
pub(crate) struct RouteResolver<'s> {
    context: PlaceContext<'s>,
    /// The height of the Place before. `None` is `keep`.
    up_m: Option<f64>,
    /// Whether a command sends selected drones to these Places, which gives `keep` its meaning.
    has_selection: bool,
    has_clamped: bool,
}

impl<'s> RouteResolver<'s> {
    pub fn new(context: PlaceContext<'s>) -> Self {
        Self {
            context,
            up_m: Some(context.airspace.middle_m()),
            has_selection: false,
            has_clamped: false,
        }
    }

    /// For a command's Places. Where one keeps its height, its point is midway up the airspace.
    pub fn for_selection(context: PlaceContext<'s>) -> Self {
        Self { has_selection: true, ..Self::new(context) }
    }

    /// The next Place, which must be inside the airspace, and its local point.
    pub fn resolve(&mut self, draft: &PlaceDraft) -> Option<(Place, DVec3)> {
        let (place, point) = self.step(draft, self.context.radius_m())?;
        // Which zones a kept height meets is known only at the command's tick, where the engine checks.
        let mut context = self.context;
        context.ignores.zones |= place.up_m.is_none();
        context.check_point(&draft.field, point)?;
        Some((place, point))
    }

    /// Resolves a route. Places that are refused are left out.
    pub fn resolve_all(&mut self, drafts: &[PlaceDraft]) -> (Vec<Place>, Vec<DVec3>) {
        drafts.iter().filter_map(|draft| self.resolve(draft)).unzip()
    }

    /// Resolves a pattern's center. Drones only fly around it, so only its height is checked.
    pub fn resolve_center(&mut self, draft: &PlaceDraft) -> Option<(Place, DVec3)> {
        self.step(draft, REACH_M)
    }

    fn step(&mut self, draft: &PlaceDraft, radius_m: f64) -> Option<(Place, DVec3)> {
        let PlaceDraft { ref field, coordinates, height, options } = *draft;
        if !self.has_selection {
            height.refuse_keep(field)?;
        }
        let mut is_refused = false;
        self.up_m = match (height, coordinates) {
            (Height::Up(up_m), _) => {
                is_refused =
                    self.context.check_height(&field.child("up_m", field.value()), up_m).is_none();
                if is_refused { self.up_m } else { Some(up_m) }
            }
            (Height::Ellipsoidal(height_m), Coordinates::Geographic { lat, lon }) => {
                Some(self.clamped(field, Geodetic { lat_deg: lat, lon_deg: lon, height_m }))
            }
            (Height::Keep, _) => None,
            (Height::Unstated | Height::Ellipsoidal(_), _) => self.up_m,
        };
        let up_m = self.up_m.unwrap_or(self.context.airspace.middle_m());
        let point = self.context.locate_within(field, coordinates, up_m, radius_m);
        (!is_refused)
            .then_some((Place { coordinates, up_m: self.up_m, options }, point?.extend(up_m)))
    }

    fn clamped(&mut self, field: &Field, position: Geodetic) -> f64 {
        let Airspace { floor_m, ceiling_m, .. } = *self.context.airspace;
        let wanted_m = self.context.frame.to_local(position).z;
        let up_m = wanted_m.clamp(floor_m, ceiling_m);
        // Warn only once: a line drawn on a map can have thousands of these.
        if up_m != wanted_m && !std::mem::replace(&mut self.has_clamped, true) {
            field.warn(format_args!(
                "its height is {wanted_m:.1} m above the origin, outside the band from {floor_m} to \
                 {ceiling_m}, so it is flown at {up_m}; later ones of this flock are clamped too. \
                 If the ground is not at the origin's height, set origin.alt_m"
            ));
        }
        up_m
    }
}
