//! Round trips from home.

use serde::Serialize;
use swarmtrack_input::{Field, Value};
use swarmtrack_model as model;

use crate::fields::{Reader, ValueRange, number, reader, record, value_or_range, whole};
use crate::geometry::{AreaDraft, AreaOptions, PlaceContext, PlaceDraft, geojson};
use crate::limits::{HEIGHTS_M, TIMES_S};
use crate::{Area, Coordinates, forms};

const DEFAULT_UP_M: f64 = 60.0;

record! {
    /// Each copy, again and again: takes off, flies to a point that the seed draws, lands, waits,
    /// flies home, lands and rests. It rests until it has the charge to be home again above `low_pct`.
    pub struct Trips<D = Destinations> from DestinationsDraft<'a> {
        /// Where the points are drawn from. Those in a zone or beyond the battery's range are passed over.
        to: D = reader(DestinationsDraft::read, forms::area_or_places).required(),
        /// The height of the flight. From `[low, high]`, the seed draws one for each trip. The
        /// default moves between floor and ceiling.
        up_m: Option<ValueRange<f64>> =
            value_or_range(number(HEIGHTS_M)).annotated("default", DEFAULT_UP_M).optional(),
        /// On the ground at the far end.
        wait_s: f64 = number(TIMES_S).or(30.0),
        /// On the ground at home, between two trips.
        turnaround_s: f64 = number(TIMES_S).or(120.0),
        /// How many trips each copy flies. Default: no end.
        count: Option<u32> = whole(1..=u32::MAX / 2).optional(),
    }
}

/// The far ends of trips.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Destinations<A = Area, P = Coordinates> {
    /// Anywhere in here.
    Within(A),
    /// One of these.
    Among(Vec<P>),
}

pub(super) type DestinationsDraft<'a> = Destinations<AreaDraft<'a>, PlaceDraft<'a>>;

impl<'a> DestinationsDraft<'a> {
    fn read(field: &Field<'a>) -> Option<Self> {
        let Value::List(_) = field.value() else {
            if !geojson::is_geojson(field) && !AreaDraft::is_meant(field) {
                return field
                    .expected("an Area, or a list of Places; put a single Place in a list");
            }
            return AreaDraft::read(field.clone(), &AreaOptions::default()).map(Self::Within);
        };
        let places = field.each(PlaceDraft::read)?;
        places.iter().try_for_each(|place| place.height.refuse_keep(&place.field))?;
        if let Some(raised) = places.iter().find(|place| place.stated_up_m().is_some()) {
            raised.field.warn("a trip lands on the flock's ground and flies at trips.up_m, so up_m has no effect here");
        }
        if places.is_empty() {
            field.fail("must have at least one Place")
        } else {
            Some(Self::Among(places))
        }
    }
}

impl Trips<DestinationsDraft<'_>> {
    pub(super) fn stated_heights_m(&self) -> impl Iterator<Item = f64> {
        self.up_m.into_iter().flat_map(|it| [it.low, it.high])
    }

    /// `field` is the flock's `trips`.
    pub(super) fn resolve(
        self,
        field: &Field,
        context: PlaceContext,
        ground_m: f64,
    ) -> Option<(Trips, model::Trips)> {
        let Self { to, up_m, wait_s, turnaround_s, count } = self;
        let model::Airspace { floor_m, ceiling_m, .. } = *context.airspace;
        let up_m = up_m.unwrap_or(DEFAULT_UP_M.min(ceiling_m).max(floor_m).into());
        [up_m.low, up_m.high]
            .iter()
            .try_for_each(|&it| context.check_height(&field.child("up_m", field.value()), it))?;
        let (to, local) = match to {
            Destinations::Within(draft) => {
                let (area, region) = draft.resolve(context)?;
                (Destinations::Within(area), model::Destinations::Within(region))
            }
            Destinations::Among(drafts) => {
                let locate = |it: &PlaceDraft| {
                    context.locate_within(&it.field, it.coordinates, ground_m, context.radius_m())
                };
                // Collected twice, so that every Place that is too far is listed.
                let points: Vec<_> = drafts.iter().map(locate).collect();
                let places = drafts.iter().map(|it| it.coordinates).collect();
                (
                    Destinations::Among(places),
                    model::Destinations::Among(points.into_iter().collect::<Option<_>>()?),
                )
            }
        };
        let local =
            model::Trips { to: local, up_m: [up_m.low, up_m.high], wait_s, turnaround_s, count };
        Some((Trips { to, up_m: Some(up_m), wait_s, turnaround_s, count }, local))
    }
}
