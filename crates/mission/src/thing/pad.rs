//! An Area that changes the drones that fly over it.

use swarmtrack_input::Object;
use swarmtrack_model::{self as model, AppearanceChanges};

use crate::Area;
use crate::fields::{Reader, Record, boolean, label, nested, record, word};
use crate::geometry::{AreaDraft, PlaceContext, area};

record! {
    /// Changes each drone that flies over it.
    pub struct ModifierPad<A = Area> from AreaDraft<'a> {
        /// The name that `remove` takes. Default: `modifier_pad1`, `modifier_pad2` and so on.
        name: String = label().or_else(String::new),
        /// Its outline.
        area: A = area().required(),
        /// At least one change.
        set: LookChanges = nested::<LookChanges>().required(),
    }
}

record! {
    /// Changes to a drone's appearance, which decides who flocks with whom.
    pub struct LookChanges {
        /// Any word.
        shape: Option<String> = word().optional(),
        /// Any word.
        color: Option<String> = word().optional(),
        /// Two drones flock only if both have this.
        flockable: Option<bool> = boolean().optional(),
    }
    checked by require_change
}

fn require_change(changes: LookChanges, object: &Object) -> Option<LookChanges> {
    if LookChanges::NAMES.iter().all(|name| object.get(name).is_none()) {
        return object.field().fail("sets nothing; give any of shape, color and flockable");
    }
    Some(changes)
}

impl ModifierPad<AreaDraft<'_>> {
    pub(super) fn resolve(
        self,
        name: String,
        context: PlaceContext,
    ) -> Option<(ModifierPad, model::ModifierPad)> {
        let (area, region) = self.area.resolve(context)?;
        let LookChanges { shape, color, flockable } = self.set.clone();
        let set = AppearanceChanges { shape, color, flockable };
        let resolved = ModifierPad { name: name.clone(), area, set: self.set };
        Some((resolved, model::ModifierPad { name, region, set }))
    }
}
