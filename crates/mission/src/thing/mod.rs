//! Things in the airspace: from the start, or added by a command.

mod effector;
mod fault;
mod names;
mod pad;
mod tether;
mod zone;

use std::sync::Arc;

use swarmtrack_model as model;

pub use effector::{Effector, EffectorKind};
pub use fault::{Fault, Kind as FaultKind};
pub use pad::{LookChanges, ModifierPad};
pub use tether::Tether;
pub use zone::{Zone, ZoneKind};

pub(crate) use names::Names;
pub(crate) use pad::read_looks;

use crate::flock::Cast;
use crate::ground::{PlotDraft, Site};
use crate::input::{Field, Object};
use crate::limits::{MAX_FAULTS, MAX_THINGS};

/// The sorts of thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Zone,
    Effector,
    Pad,
    Tether,
    Fault,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Zone, Self::Effector, Self::Pad, Self::Tether, Self::Fault];

    /// Its field in an `add`, and the stem of its default names.
    pub fn word(self) -> &'static str {
        match self {
            Self::Zone => "zone",
            Self::Effector => "effector",
            Self::Pad => "modifier_pad",
            Self::Tether => "tether",
            Self::Fault => "fault",
        }
    }
}

/// A thing, as the resolved mission has it.
#[derive(Debug)]
pub(crate) enum Thing {
    Zone(Zone),
    Effector(Effector),
    Pad(ModifierPad),
    Tether(Tether),
    /// With what the run applies. It puts nothing in the engine's airspace.
    Fault(Box<Fault>, Arc<model::Fault>),
}

impl Thing {
    /// Whether it is written with Places, which a default airspace must hold.
    pub fn is_drawn(&self) -> bool {
        match self {
            Self::Zone(zone) => zone.is_drawn(),
            Self::Pad(pad) => pad.area.is_drawn(),
            other => matches!(other, Self::Effector(_)),
        }
    }
}

/// A thing whose Places are still as they were written.
#[derive(Debug)]
pub(crate) struct ThingDraft<'a> {
    kind: Kind,
    object: Object<'a>,
    /// Empty until it is given one, if it states none.
    name: String,
    body: Body<'a>,
}

#[derive(Debug)]
enum Body<'a> {
    Zone(zone::Draft<'a>),
    Effector(effector::Draft<'a>),
    Pad(pad::Draft<'a>),
    Tether(tether::Draft),
    Fault(fault::Draft<'a>),
}

impl<'a> ThingDraft<'a> {
    /// Reads each of the mission's lists of things.
    pub fn read_lists(mission: &Object<'a>) -> Vec<Self> {
        let list = |kind: Kind| {
            let most = if kind == Kind::Fault { MAX_FAULTS } else { MAX_THINGS };
            let entries = mission.entries(&format!("{}s", kind.word()), most, "");
            entries.filter_map(move |entry| Self::read(kind, &entry))
        };
        Kind::ALL.into_iter().flat_map(list).collect()
    }

    pub fn read(kind: Kind, field: &Field<'a>) -> Option<Self> {
        let names = match kind {
            Kind::Zone => zone::NAMES,
            Kind::Effector => effector::NAMES,
            Kind::Pad => pad::NAMES,
            Kind::Tether => tether::NAMES,
            Kind::Fault => fault::NAMES,
        };
        let object = field.object(names)?;
        let name = object.get("name").and_then(|it| names::read(&it)).unwrap_or_default();
        let body = match kind {
            Kind::Zone => Body::Zone(zone::Draft::read(&object)?),
            Kind::Effector => Body::Effector(effector::Draft::read(&object)?),
            Kind::Pad => Body::Pad(pad::Draft::read(&object)?),
            Kind::Tether => Body::Tether(tether::Draft::read(&object)?),
            Kind::Fault => Body::Fault(fault::Draft::read(&object)?),
        };
        Some(Self { kind, object, name, body })
    }

    /// What its default name begins with. Things are numbered among those that share it.
    fn stem(&self) -> &'static str {
        match &self.body {
            Body::Fault(fault) => fault.kind.word(),
            _ => self.kind.word(),
        }
    }

    /// A zone's Features.
    fn plots(&mut self) -> &mut [PlotDraft<'a>] {
        if let Body::Zone(zone) = &mut self.body { zone.plots() } else { &mut [] }
    }

    /// The height that the airspace must hold.
    pub fn stated_up_m(&self) -> Option<f64> {
        match &self.body {
            Body::Effector(effector) => effector.stated_up_m(),
            _ => None,
        }
    }

    /// The thing for the resolved mission, and what it puts in the engine's airspace.
    pub fn settle(self, site: Site, cast: &Cast) -> Option<(Thing, Vec<model::Thing>)> {
        let Self { object, name, .. } = self;
        Some(match self.body {
            Body::Zone(draft) => {
                let (zone, local) = draft.settle(name, site)?;
                (Thing::Zone(zone), local)
            }
            Body::Effector(draft) => {
                let (effector, local) = draft.settle(name, &object, site, cast)?;
                (Thing::Effector(effector), vec![model::Thing::Effector(local)])
            }
            Body::Pad(draft) => {
                let (pad, local) = draft.settle(name, site)?;
                (Thing::Pad(pad), vec![model::Thing::ModifierPad(local)])
            }
            Body::Fault(draft) => {
                let (fault, local) = draft.settle(name, &object, site, cast)?;
                (Thing::Fault(fault.into(), local.into()), Vec::new())
            }
            Body::Tether(draft) => {
                let (tether, local) = draft.settle(name, &object, site, cast);
                (Thing::Tether(tether), vec![model::Thing::Tether(local)])
            }
        })
    }
}
