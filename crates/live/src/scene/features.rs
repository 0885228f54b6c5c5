//! Each part of a scene as a Feature, with the mission's own names for its properties.

use glam::{DVec2, DVec3};
use serde_json::{Value, json};
use swarmtrack_model::{
    Airspace, AtEnd, Effect, Effector, ModifierPad, Pattern, Region, Roster, RouteState, Selection,
    Tether, Thing, Zone, ZoneKind,
};
use swarmtrack_output::Frame;

use super::shapes::{Shapes, circle};

pub struct Features<'a> {
    pub shapes: Shapes<'a>,
    pub airspace: &'a Airspace,
    pub roster: &'a Roster,
    pub newest: &'a Frame,
}

impl Features<'_> {
    pub fn airspace(&self) -> Value {
        let Airspace { floor_m, ceiling_m, radius_m, boundary } = self.airspace;
        let disk = Region::Circle { center: DVec2::ZERO, radius_m: *radius_m };
        let properties = json!({"role": "airspace", "floor_m": floor_m, "ceiling_m": ceiling_m});
        self.area(boundary.as_ref().unwrap_or(&disk), properties)
    }

    pub fn thing(&self, thing: &Thing) -> Value {
        match thing {
            Thing::Zone(zone) => self.zone(zone),
            Thing::Effector(effector) => self.effector(effector),
            Thing::ModifierPad(ModifierPad { name, region, set }) => {
                let set =
                    json!({"shape": set.shape, "color": set.color, "flockable": set.flockable});
                self.area(region, json!({"role": "modifier_pad", "name": name, "set": stated(set)}))
            }
            Thing::Tether(tether) => self.tether(tether),
        }
    }

    pub fn route(&self, route: &RouteState) -> Value {
        let (kind, points): (_, Vec<DVec3>) = match &route.pattern {
            None => (None, route.waypoints.to_vec()),
            Some(Pattern::Path(points)) => (Some("path"), points.clone()),
            Some(Pattern::Circle { center, radius_m }) => {
                let ring = circle(center.truncate(), *radius_m);
                (Some("circle"), ring.map(|point| point.extend(center.z)).collect())
            }
            Some(Pattern::Box { center, width_m, length_m }) => {
                let corners = [(-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5), (-0.5, 0.5)];
                let corner = |(east, north)| DVec3::new(east * width_m, north * length_m, 0.0);
                (Some("box"), corners.map(|share: (f64, f64)| center + corner(share)).into())
            }
        };
        let at_end = match route.at_end {
            _ if matches!(kind, Some("circle" | "box")) => "loop",
            AtEnd::Hold => "hold",
            AtEnd::Loop => "loop",
            AtEnd::Roam => "roam",
            AtEnd::Despawn => "despawn",
            AtEnd::Land => "land",
            AtEnd::Return => "return",
        };
        let role = if kind.is_some() { "pattern" } else { "route" };
        let flock = self.roster.flock_name(route.flock);
        let properties = json!({"role": role, "kind": kind, "flock": flock, "at_end": at_end});
        feature(self.shapes.path(points), properties)
    }

    fn zone(&self, zone: &Zone) -> Value {
        let kind = match zone.kind {
            ZoneKind::NoFly | ZoneKind::Border => "no_fly",
            ZoneKind::Watch => "watch",
        };
        // An infinite height becomes null, and so is left out.
        let properties = json!({
            "role": "zone", "name": zone.name, "kind": kind,
            "floor_m": zone.floor_m, "ceiling_m": zone.ceiling_m,
        });
        self.area(&zone.region, properties)
    }

    fn effector(&self, effector: &Effector) -> Value {
        let Effector { name, effect, at, strength, radius_m, select } = effector;
        let (kind, toward_deg) = match effect {
            Effect::Attract => ("attract", None),
            Effect::Repel => ("repel", None),
            Effect::Direction { toward_deg } => ("direction", Some(toward_deg)),
        };
        let select = match select {
            Selection::Everyone => Value::Null,
            Selection::Flock(name) => json!({"flock": name}),
            Selection::Group(id) => json!({"group": id}),
            Selection::GroupOf(drone) => json!({"group_of": drone}),
            Selection::Drones(drones) => json!({"drones": drones}),
        };
        let properties = json!({
            "role": "effector", "name": name, "kind": kind, "toward_deg": toward_deg,
            "strength": strength, "radius_m": radius_m, "select": select,
        });
        feature(self.shapes.path(*at), properties)
    }

    fn tether(&self, Tether { name, drones, length_m }: &Tether) -> Value {
        let placed = self.newest.positions();
        let end = |name: &String| {
            let row = self.newest.drones().binary_search(&self.roster.find_drone(name)?).ok()?;
            Some([placed.lon_deg[row], placed.lat_deg[row], placed.height_m[row]])
        };
        let ends: Option<Vec<_>> = drones.iter().map(end).collect();
        feature(
            ends.map_or(Value::Null, |ends| json!({"type": "LineString", "coordinates": ends})),
            json!({"role": "tether", "name": name, "drones": drones, "length_m": length_m}),
        )
    }

    /// A circle is drawn as a polygon, so its center and radius go into the properties.
    fn area(&self, region: &Region, mut properties: Value) -> Value {
        if let Region::Circle { center, radius_m } = region {
            properties["center"] = json!(self.shapes.ground(*center));
            properties["radius_m"] = json!(radius_m);
        }
        feature(self.shapes.region(region), properties)
    }
}

fn feature(geometry: Value, properties: Value) -> Value {
    json!({"type": "Feature", "geometry": geometry, "properties": stated(properties)})
}

/// Drops the members that are null.
fn stated(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
    object
}
