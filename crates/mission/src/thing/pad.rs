//! A part of the ground that changes the drones that fly over it.

use serde::Serialize;
use swarmtrack_model as model;
use utoipa::ToSchema;

use crate::flock::read_word;
use crate::ground::{AreaDraft, Site};
use crate::input::Object;
use crate::{Area, forms};

pub(super) const NAMES: &[&str] = &["area", "name", "set"];

/// Changes each drone that flies over it.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ModifierPad {
    /// What `remove` calls it. Left out, it is `modifier_pad1`, `modifier_pad2` and so on.
    #[schema(required = false, min_length = 1, max_length = 128)]
    pub name: String,
    /// Its outline.
    #[schema(value_type = forms::Area)]
    pub area: Area,
    /// At least one change.
    pub set: LookChanges,
}

/// New values for what decides who flocks with whom.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LookChanges {
    /// Any word.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, min_length = 1, max_length = 128)]
    pub shape: Option<String>,
    /// Any word.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, min_length = 1, max_length = 128)]
    pub color: Option<String>,
    /// Both drones must have this to flock.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub flockable: Option<bool>,
}

/// Reads an object's `shape`, `color` and `flockable`.
pub(crate) fn read_looks(object: &Object) -> model::AppearanceChanges {
    let word = |name| read_word(&object.get(name)?);
    model::AppearanceChanges {
        shape: word("shape"),
        color: word("color"),
        flockable: object.boolean("flockable"),
    }
}

#[derive(Debug)]
pub(super) struct Draft<'a> {
    area: AreaDraft<'a>,
    set: model::AppearanceChanges,
}

impl<'a> Draft<'a> {
    pub fn read(object: &Object<'a>) -> Option<Self> {
        const LOOKS: &[&str] = &["shape", "color", "flockable"];
        let area = object.require("area").and_then(AreaDraft::read);
        let set = object.require("set")?.object(LOOKS)?;
        if LOOKS.iter().all(|name| set.get(name).is_none()) {
            return set.field().fail("sets nothing; give any of shape, color and flockable");
        }
        let set = read_looks(&set);
        Some(Self { area: area?, set })
    }

    pub fn settle(self, name: String, site: Site) -> Option<(ModifierPad, model::ModifierPad)> {
        let (area, region) = self.area.settle(site)?;
        let model::AppearanceChanges { shape, color, flockable } = self.set.clone();
        let set = LookChanges { shape, color, flockable };
        Some((
            ModifierPad { name: name.clone(), area, set },
            model::ModifierPad { name, region, set: self.set },
        ))
    }
}
