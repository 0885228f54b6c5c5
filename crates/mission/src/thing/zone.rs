//! No-fly and watched zones. One entry makes a zone of each Feature of its Area.

use std::sync::Arc;

use swarmtrack_input::{Field, Object, Value, quote, spells};
use swarmtrack_model::{self as model, Region, ZoneKind};

use crate::Area;
use crate::fields::{Keyword, Keywords, Reader, label, number, record};
use crate::geometry::{
    AreaDraft, AreaForm, Coordinates, FeatureDraft, NO_AREA, Outline, PlaceContext, area,
    in_degrees,
};
use crate::limits::{HEIGHTS_M, REACH_M};

const FULL_HEIGHT_M: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

const KIND: Keywords<ZoneKind> = Keywords {
    component: "ZoneKind",
    description: "Drones stay out of `no_fly`. `watch` only records entries and exits.",
    words: &[("no_fly", ZoneKind::NoFly), ("watch", ZoneKind::Watch)],
};

record! {
    /// A part of the sky to keep out of, or to watch.
    pub struct Zone<A = Area> from AreaDraft<'a> {
        /// Default: the `name` property of its only Feature, or else `zone1`, `zone2` and so on.
        name: String = label().or_else(String::new),
        /// Whether it keeps drones out.
        kind: Keyword<ZoneKind> = KIND.or_first(),
        /// Its outline. Several Features make a zone each, named after their `name` property.
        area: A = area().required(),
        /// Above the origin. Default: that of an ED-318 layer, or else no way under.
        floor_m: Option<f64> = number(HEIGHTS_M).optional(),
        /// Above the origin. Default: that of an ED-318 layer, or else no way over.
        ceiling_m: Option<f64> = number(HEIGHTS_M).optional(),
    }
    checked by check_heights
}

fn check_heights<A>(zone: Zone<A>, object: &Object) -> Option<Zone<A>> {
    if let (Some(floor_m), Some(ceiling_m)) = (zone.floor_m, zone.ceiling_m)
        && ceiling_m <= floor_m
    {
        object.at("ceiling_m").expected::<()>(format_args!("above floor_m, which is {floor_m}"));
    }
    Some(zone)
}

impl Zone {
    /// The names of the zones that it makes, if it makes several.
    pub(crate) fn member_names(&self) -> impl Iterator<Item = &str> {
        let features = match &self.area {
            Area::Features { features, .. } if features.len() > 1 => &features[..],
            _ => &[],
        };
        features.iter().filter_map(|feature| feature.name.as_deref())
    }
}

impl<'a> Zone<AreaDraft<'a>> {
    /// Its Features, whose names become those of its zones. An Area of Places has none.
    pub(super) fn features(&mut self) -> &mut [FeatureDraft<'a>] {
        if let AreaForm::GeoJson(features) = &mut self.area.written { features } else { &mut [] }
    }

    /// Zones beyond any mission's reach stay in the resolved mission, but not in the engine.
    pub(super) fn resolve(
        self,
        name: String,
        context: PlaceContext,
    ) -> Option<(Zone, Vec<model::Thing>)> {
        let zones = match &self.area.written {
            AreaForm::GeoJson(features) => self.resolve_features(features, &name, context)?,
            _ => self.resolve_places(&name, context)?.into_iter().collect(),
        };
        let Self { kind, floor_m, ceiling_m, .. } = self;
        Some((Zone { name, kind, area: self.area.resolved(), floor_m, ceiling_m }, zones))
    }

    fn resolve_places(&self, name: &str, context: PlaceContext) -> Option<Option<model::Thing>> {
        let places = self.area.places();
        let beyond = |coordinates| match coordinates {
            Coordinates::Geographic { lat, lon }
                if context.frame.distance_m(lat, lon) > 2.0 * REACH_M =>
            {
                Some([lon, lat])
            }
            _ => None,
        };
        if let Some(far) =
            places.iter().map(|it| beyond(it.coordinates)).collect::<Option<Vec<_>>>()
        {
            warn_far(&self.area.field, far[0], context);
            return Some(None);
        }
        let region = self.area.region(context, &quote(name))?;
        Some(self.zone(name, region, FULL_HEIGHT_M))
    }

    fn resolve_features(
        &self,
        features: &[FeatureDraft],
        name: &str,
        context: PlaceContext,
    ) -> Option<Vec<model::Thing>> {
        let (mut zones, mut far, mut has_area) = (Vec::new(), None, false);
        let mut near = Vec::new();
        for draft in features {
            let name = draft.feature.name.as_deref().filter(|_| features.len() > 1).unwrap_or(name);
            for part in &draft.feature.parts {
                let anchor = part.anchor();
                if anchor.is_some() && !context.may_reach(&part.outline) {
                    if let Outline::Polygons(polygons) = &part.outline {
                        draft.repair_polygons(polygons, in_degrees)?;
                    }
                    far = far.or(anchor);
                } else if let Some((region, anchor)) = draft.region(part, context)?.zip(anchor) {
                    let heights_m = part.layer.map(|layer| layer.heights_m(context.frame, anchor));
                    zones.extend(self.zone(name, region, heights_m.unwrap_or(FULL_HEIGHT_M)));
                    has_area = true;
                    near.push(draft);
                }
            }
        }
        match far {
            _ if has_area => self.warn_of_approximations(&near),
            Some(position) => warn_far(&self.area.field, position, context),
            None => return self.area.field.fail(NO_AREA),
        }
        Some(zones)
    }

    /// The entry's own heights override a layer's. If that leaves no height, there is no zone.
    fn zone(
        &self,
        name: &str,
        region: Region,
        (floor_m, ceiling_m): (f64, f64),
    ) -> Option<model::Thing> {
        let (floor_m, ceiling_m) =
            (self.floor_m.unwrap_or(floor_m), self.ceiling_m.unwrap_or(ceiling_m));
        if ceiling_m <= floor_m {
            self.area.field.warn(format_args!(
                "a layer of {} would reach from {floor_m:.1} up to {ceiling_m:.1} m above the origin, so it is left out",
                quote(name)
            ));
            return None;
        }
        let (name, kind) = (name.into(), self.kind.value);
        Some(model::Thing::Zone(Arc::new(model::Zone { name, kind, region, floor_m, ceiling_m })))
    }

    /// Warns of each part of an ED-318 zone that is ignored or only approximated.
    fn warn_of_approximations(&self, features: &[&FeatureDraft]) {
        let warn = |is_so: &dyn Fn(&FeatureDraft) -> bool, what: &str| {
            if let Some(first) = features.iter().find(|feature| is_so(feature)) {
                self.area.field.warn(format_args!("{what}, as in {}", first.feature.subject()));
            }
        };
        let layers = |draft: &FeatureDraft| {
            draft.feature.parts.iter().filter_map(|it| it.layer).collect::<Vec<_>>()
        };
        if self.floor_m.is_some() || self.ceiling_m.is_some() {
            warn(
                &|it| !layers(it).is_empty(),
                "floor_m and ceiling_m replace a layer's own heights",
            );
        }
        if self.floor_m.is_none() || self.ceiling_m.is_none() {
            let what =
                "there is no terrain, so heights above ground (AGL) are read as above the origin";
            warn(&|it| layers(it).iter().any(|layer| layer.is_above_ground()), what);
        }
        let has_times = |it: &FeatureDraft| matches!(property(it, "limitedApplicability"), Some(Value::List(times)) if !times.is_empty());
        warn(&has_times, "limitedApplicability is not read, so zones are in force at all times");
        let is_open = |it: &FeatureDraft| matches!(property(it, "type"), Some(Value::Text(word)) if spells(word, "NO_RESTRICTION"));
        if self.kind.value == ZoneKind::NoFly {
            warn(&is_open, "the entry's kind makes even the type NO_RESTRICTION a no-fly zone");
        }
    }
}

fn property<'a>(draft: &FeatureDraft<'a>, name: &str) -> Option<&'a Value> {
    draft.field.value().member("properties")?.member(name)
}

fn warn_far(field: &Field, [lon, lat]: [f64; 2], context: PlaceContext) {
    let looks_swapped = lon.abs() <= 90.0 && context.frame.distance_m(lon, lat) <= REACH_M;
    let hint = if looks_swapped {
        "; its latitudes and longitudes look swapped (GeoJSON and KML put longitude first)"
    } else {
        ""
    };
    field.warn(format_args!(
        "is {} km from the origin, beyond any airspace, so it has no effect{hint}",
        (context.frame.distance_m(lat, lon) / 1000.0).round()
    ));
}
