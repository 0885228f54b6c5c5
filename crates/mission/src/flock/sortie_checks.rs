//! Refuses a home, a landing or trips that do not go with the rest of a flock.

use swarmtrack_input::Field;
use swarmtrack_model::{Airspace, AtEnd, FlockSpec};

use super::FlockDraft;
use super::airframe::{SpeedRange, refuse_speed};
use crate::geometry::PlaceDraft;

impl FlockDraft<'_> {
    /// The checks that need only what was written.
    pub(super) fn check_sortie_fields(&self) {
        let (object, has) = (&self.object, |name| self.object.get(name).is_some());
        let refuse_if = |name, is_wrong: bool, message: &str| {
            if let Some(field) = object.get(name).filter(|_| is_wrong) {
                field.refuse(message);
            }
        };
        refuse_if(
            "start",
            has("home"),
            "cannot go with home, where the flock appears on the ground; keep one",
        );
        refuse_if(
            "takeoff",
            !has("home"),
            "needs home, since without one the flock appears in the air",
        );
        refuse_if("trips", !has("home"), "needs home, the depot that each trip starts from");
        refuse_if(
            "trips",
            !self.route.is_empty() || has("pattern"),
            "takes the place of route and pattern; keep one",
        );
        let at_end = self.stated.at_end.value;
        if has("trips") {
            refuse_if(
                "at_end",
                at_end != AtEnd::Hold,
                "cannot go with trips, which end parked at home; remove it",
            );
        } else if matches!(at_end, AtEnd::Land | AtEnd::Return) {
            let has_end = !self.route.is_empty() || has("pattern");
            refuse_if(
                "at_end",
                !has_end,
                "never comes without a route; give it one, or schedule land or return as a command",
            );
        }
    }

    /// The checks that need its airframe.
    pub(super) fn check_airframe_can_fly(&self) {
        for waypoint in &self.route {
            if let Some(speed_mps) = waypoint.options.speed_mps {
                refuse_speed(
                    &option(waypoint, "speed_mps"),
                    speed_mps,
                    SpeedRange::of(&self.spec.airframe),
                    "",
                );
            }
        }
        if self.spec.airframe.wing.is_none() {
            return;
        }
        if let Some(home) = self.object.get("home") {
            home.refuse("is for multirotors, since a fixed wing can neither take off nor land here; give it a start");
        }
        if let Some(field) = self
            .landings()
            .next()
            .filter(|_| self.stated.at_end.value != AtEnd::Return || self.lands_on_the_way())
        {
            field.refuse("is for multirotors, since a fixed wing cannot land; with at_end: return it circles over home");
        }
    }

    fn lands_on_the_way(&self) -> bool {
        self.route.iter().any(|it| it.options.land)
    }

    /// The fields that have it land or return.
    fn landings(&self) -> impl Iterator<Item = Field<'_>> {
        let on_the_way =
            self.route.iter().filter(|it| it.options.land).map(|it| option(it, "land"));
        let at_end = matches!(self.stated.at_end.value, AtEnd::Land | AtEnd::Return)
            .then(|| self.object.at("at_end"));
        on_the_way.chain(at_end)
    }

    /// Refuses whatever would land it where others may fly below its ground.
    pub(super) fn check_ground(&self, spec: &FlockSpec, airspace: &Airspace) {
        let (ground_m, floor_m) = (spec.ground_m(), airspace.floor_m);
        let mut landings = self
            .landings()
            .chain(["trips", "battery"].iter().filter_map(|name| self.object.get(name)));
        if let Some(field) =
            landings.next().filter(|_| floor_m < ground_m && spec.airframe.wing.is_none())
        {
            field.refuse(format_args!(
                "would land the flock, but airspace.floor_m ({floor_m}) is below its ground ({ground_m} m up); raise \
                 floor_m, or give it a home with a lower up_m"
            ));
        }
    }
}

/// One of the fields that only a waypoint has.
pub(crate) fn option<'a>(waypoint: &PlaceDraft<'a>, name: &str) -> Field<'a> {
    waypoint.field.child(name, waypoint.field.value())
}
