//! Things in the airspace: from the start, or added by a command.

mod applicability;
mod effector;
mod fault;
mod names;
mod pad;
mod tether;
mod timetable;
mod zone;

use serde::Serialize;
use serde_json::Value as Json;
use swarmtrack_input::{Field, Object};
use swarmtrack_model::{self as model, Action};

pub use effector::Effector;
pub use fault::Fault;
pub use pad::ModifierPad;
pub use tether::Tether;
pub use timetable::ZoneChange;
pub use zone::Zone;

pub(crate) use applicability::Times;
pub(crate) use names::ThingNames;
pub(crate) use timetable::Timetable;

use crate::fields::{Components, Reader, Record, closed_object, nested};
use crate::flock::FlockRegistry;
use crate::geometry::{AreaDraft, FeatureDraft, PlaceContext, PlaceDraft};
use crate::limits::{MAX_FAULTS, MAX_THINGS};
use crate::{Area, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ThingKind {
    Zone,
    Effector,
    ModifierPad,
    Tether,
    Fault,
}

impl ThingKind {
    const ALL: [Self; 5] =
        [Self::Zone, Self::Effector, Self::ModifierPad, Self::Tether, Self::Fault];

    /// Its field in an `add`, and the stem of its default names.
    pub fn word(self) -> &'static str {
        ThingDraft::NAMES[self as usize]
    }
}

/// What an `add` command adds. Its Places and Areas are drafts until it is resolved.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant is the type that it holds")]
pub enum Thing<P = Place, A = Area> {
    Zone(Zone<A>),
    Effector(Effector<P>),
    ModifierPad(ModifierPad<A>),
    Tether(Tether),
    Fault(Fault<A>),
}

impl Thing {
    /// Whether it is written with Places, which a default radius must hold. A watched zone never
    /// counts, because it must not change the motion.
    pub(crate) fn has_places(&self) -> bool {
        match self {
            Self::Zone(it) => it.kind.value == model::ZoneKind::NoFly && it.area.has_places(),
            Self::ModifierPad(pad) => pad.area.has_places(),
            Self::Effector(_) => true,
            Self::Tether(_) | Self::Fault(_) => false,
        }
    }
}

/// A thing whose Places are still as they were written.
#[derive(Debug)]
pub(crate) struct ThingDraft<'a> {
    kind: ThingKind,
    object: Object<'a>,
    /// Moved out of `thing` until it is resolved. It is empty if the thing states none.
    name: String,
    thing: Thing<PlaceDraft<'a>, AreaDraft<'a>>,
}

/// The fields of an `add` command, of which exactly one is given.
impl<'a> Record<'a> for ThingDraft<'a> {
    const COMPONENT: &'static str = "Thing";
    const NAMES: &'static [&'static str] = &["zone", "effector", "modifier_pad", "tether", "fault"];

    fn read(command: &Object<'a>) -> Option<Self> {
        let mut given =
            ThingKind::ALL.into_iter().filter_map(|it| Some((it, command.get(it.word())?)));
        let (Some((kind, field)), None) = (given.next(), given.next()) else {
            let names = Self::NAMES.join(", ");
            return command.field().fail(format_args!("must add exactly one of: {names}"));
        };
        let draft = Self::read_kind(kind, &field)?;
        if let Thing::Zone(zone) = &draft.thing {
            zone.refuse_times(&draft.object);
        }
        Some(draft)
    }

    fn schema(all: &mut Components) -> Json {
        let schemas = [
            nested::<Zone<AreaDraft>>().schema(all),
            nested::<Effector<PlaceDraft>>().schema(all),
            nested::<ModifierPad<AreaDraft>>().schema(all),
            nested::<Tether>().schema(all),
            nested::<Fault<AreaDraft>>().schema(all),
        ];
        closed_object(
            "",
            Self::NAMES.iter().zip(schemas).map(|(name, it)| (*name, "What to add.", it)),
        )
    }
}

impl<'a> ThingDraft<'a> {
    /// Reads each of the mission's lists of things.
    pub fn read_lists(mission: &Object<'a>) -> Vec<Self> {
        let list = |kind: ThingKind| {
            let most = if kind == ThingKind::Fault { MAX_FAULTS } else { MAX_THINGS };
            let entries = mission.entries(&format!("{}s", kind.word()), most, "");
            entries.filter_map(move |entry| Self::read_kind(kind, &entry))
        };
        ThingKind::ALL.into_iter().flat_map(list).collect()
    }

    fn read_kind(kind: ThingKind, field: &Field<'a>) -> Option<Self> {
        fn read<'a, R: Record<'a>, T>(
            field: &Field<'a>,
            wrap: fn(R) -> T,
        ) -> Option<(T, Object<'a>)> {
            let object = field.object(R::NAMES)?;
            Some((wrap(R::read(&object)?), object))
        }
        let (mut thing, object) = match kind {
            ThingKind::Zone => read(field, Thing::Zone),
            ThingKind::Effector => read(field, Thing::Effector),
            ThingKind::ModifierPad => read(field, Thing::ModifierPad),
            ThingKind::Tether => read(field, Thing::Tether),
            ThingKind::Fault => read(field, Thing::Fault),
        }?;
        let (Thing::Zone(Zone { name, .. })
        | Thing::Effector(Effector { name, .. })
        | Thing::ModifierPad(ModifierPad { name, .. })
        | Thing::Tether(Tether { name, .. })
        | Thing::Fault(Fault { name, .. })) = &mut thing;
        Some(Self { kind, object, name: std::mem::take(name), thing })
    }

    /// What its default name begins with. Things with the same stem are numbered together.
    fn stem(&self) -> &'static str {
        if let Thing::Fault(fault) = &self.thing { fault.kind.word } else { self.kind.word() }
    }

    /// A zone's GeoJSON Features.
    fn features(&mut self) -> &mut [FeatureDraft<'a>] {
        if let Thing::Zone(zone) = &mut self.thing { zone.features() } else { &mut [] }
    }

    /// Where it was written, and where each Feature of a zone was.
    pub fn fields(&self) -> (Object<'a>, Vec<Field<'a>>) {
        let features =
            if let Thing::Zone(zone) = &self.thing { zone.feature_drafts() } else { &[] };
        (self.object.clone(), features.iter().map(|it| it.field.clone()).collect())
    }

    /// The height that a default floor and ceiling must hold.
    pub fn stated_up_m(&self) -> Option<f64> {
        if let Thing::Effector(it) = &self.thing { it.at.as_ref()?.stated_up_m() } else { None }
    }

    /// The thing for the resolved mission, and the action that adds it to a flight.
    pub fn resolve(
        self,
        context: PlaceContext,
        registry: &FlockRegistry,
    ) -> Option<(Thing, Action)> {
        let Self { object, name, .. } = self;
        Some(match self.thing {
            Thing::Zone(draft) => {
                let (zone, local) = draft.resolve(name, context)?;
                (Thing::Zone(zone), Action::Add(local))
            }
            Thing::Effector(draft) => {
                let (effector, local) = draft.resolve(name, &object, context, registry)?;
                (Thing::Effector(effector), Action::Add(vec![model::Thing::Effector(local)]))
            }
            Thing::ModifierPad(draft) => {
                let (pad, local) = draft.resolve(name, context)?;
                (Thing::ModifierPad(pad), Action::Add(vec![model::Thing::ModifierPad(local)]))
            }
            Thing::Tether(draft) => {
                let tether = Tether { name, ..draft };
                let local = tether.resolve(&object, context, registry);
                (Thing::Tether(tether), Action::Add(vec![model::Thing::Tether(local)]))
            }
            Thing::Fault(draft) => {
                let (fault, local) = draft.resolve(name, &object, context, registry)?;
                (Thing::Fault(fault), Action::AddFault(local.into()))
            }
        })
    }
}
