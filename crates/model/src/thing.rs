//! Things in the airspace. Each has a name by which a command can remove it.

use std::sync::Arc;

use glam::DVec3;

use crate::{Appearance, Region, Selection};

/// Anything that a mission or a command puts in the airspace.
#[derive(Clone, Debug, PartialEq)]
pub enum Thing {
    /// See [`Zone`]. Its outline can be large, so it is shared.
    Zone(Arc<Zone>),
    /// See [`Effector`].
    Effector(Effector),
    /// See [`ModifierPad`].
    ModifierPad(ModifierPad),
    /// See [`Tether`].
    Tether(Tether),
}

impl Thing {
    /// Its name. Only the layers of one zone share theirs.
    pub fn name(&self) -> &str {
        match self {
            Self::Zone(zone) => &zone.name,
            Self::Effector(Effector { name, .. })
            | Self::ModifierPad(ModifierPad { name, .. })
            | Self::Tether(Tether { name, .. }) => name,
        }
    }
}

/// An upright prism.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    /// See [`Thing::name`].
    pub name: String,
    /// Whether it keeps drones out.
    pub kind: ZoneKind,
    /// Its outline. Polygons are valid.
    pub region: Region,
    /// Above the origin, or minus infinity.
    pub floor_m: f64,
    /// Above the origin, or infinity.
    pub ceiling_m: f64,
}

/// What a zone is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ZoneKind {
    /// Drones stay out.
    NoFly,
    /// It only records entries and exits.
    Watch,
    /// What lies beyond one side of a sector, whose number is its name. Only the engine makes these.
    Border,
}

/// A pull or a push.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effector {
    /// See [`Thing::name`].
    pub name: String,
    /// Which way.
    pub effect: Effect,
    /// Its point, which a push in one direction needs only if it has a radius.
    pub at: Option<DVec3>,
    /// 1 is normal.
    pub strength: f64,
    /// How far from its point it acts, if not everywhere.
    pub radius_m: Option<f64>,
    /// Whom it acts on.
    pub select: Selection,
}

/// Which way an effector acts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Effect {
    /// Toward its point.
    Attract,
    /// Away from its point.
    Repel,
    /// One way.
    Direction {
        /// Clockwise from the frame's north.
        toward_deg: f64,
    },
}

/// Changes each drone that flies over it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModifierPad {
    /// See [`Thing::name`].
    pub name: String,
    /// Its outline.
    pub region: Region,
    /// At least one change.
    pub set: AppearanceChanges,
}

/// New values for some of a drone's [`Appearance`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AppearanceChanges {
    /// Any word.
    pub shape: Option<String>,
    /// Any word.
    pub color: Option<String>,
    /// Both drones must have this to flock.
    pub flockable: Option<bool>,
}

impl AppearanceChanges {
    /// Makes these changes.
    pub fn apply_to(&self, appearance: &mut Appearance) {
        appearance.shape = self.shape.as_ref().unwrap_or(&appearance.shape).clone();
        appearance.color = self.color.as_ref().unwrap_or(&appearance.color).clone();
        appearance.flockable = self.flockable.unwrap_or(appearance.flockable);
    }
}

/// Keeps two drones on one heading and at one distance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tether {
    /// See [`Thing::name`].
    pub name: String,
    /// Their ids.
    pub drones: [String; 2],
    /// Without it, their distance when they are tied.
    pub length_m: Option<f64>,
}
