//! No-fly and watched zones. One entry makes a zone of each Feature of its Area.

use std::sync::Arc;

use swarmtrack_geodesy::geoid_height_m;
use swarmtrack_input::{Field, Object, Tally, quote};
use swarmtrack_model::{self as model, Region, ZoneKind};

use super::applicability;
use crate::fields::{
    Keyword, Keywords, Member, Reader, deferred, label, member, number, record, required,
};
use crate::geometry::{
    AreaDraft, AreaForm, AreaOptions, Coordinates, Feature, FeatureDraft, FromFile, NO_AREA,
    OPEN_TYPES, Outline, PlaceContext, Repairs, in_degrees, widen,
};
use crate::limits::{HEIGHTS_M, REACH_M, TIMES_S};
use crate::{Area, forms};

const FULL_HEIGHT_M: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

const KIND: Keywords<ZoneKind> = Keywords {
    component: "ZoneKind",
    description: "Drones stay out of `no_fly`. `watch` only records entries and exits.",
    words: &[("no_fly", ZoneKind::NoFly), ("watch", ZoneKind::Watch)],
};

/// Whether the times that a zone's publisher gives count.
const APPLICABILITY: Keywords<bool> = Keywords {
    component: "Applicability",
    description: "With `file`, the times of ED-269 and ED-318 zones count, against `start_time`.",
    words: &[("always", false), ("file", true)],
};

record! {
    /// A part of the sky to keep out of, or to watch.
    pub struct Zone<A = Area> from AreaDraft<'a> {
        /// Default: the `name` property of its only Feature, or else `zone1`, `zone2` and so on.
        name: String = label().or_else(String::new),
        /// Whether it keeps drones out.
        kind: Keyword<ZoneKind> = KIND.or_first(),
        /// Its outline. Several Features make a zone each, named after their `name` property.
        area: A = zone_area(),
        /// With true, GeoJSON and KML also give their heights, their Points with a radius and their
        /// closed lines. An object also names the properties. The resolved `area` holds the result.
        from_file: Option<FromFile> = deferred(None, FromFile::choice_schema),
        /// Widens each outline on all sides.
        buffer_m: f64 = number(0.0..=100_000.0).or(0.0),
        /// Above the origin. Default: that of an ED-318 layer, or else no way under.
        floor_m: Option<f64> = number(HEIGHTS_M).optional(),
        /// Above the origin. Default: that of an ED-318 layer, or else no way over.
        ceiling_m: Option<f64> = number(HEIGHTS_M).optional(),
        /// When it comes into force, as if by `add`.
        from_s: f64 = number(TIMES_S).or(0.0),
        /// When it ends, as if by `remove`. Default: never.
        until_s: Option<f64> = number(TIMES_S).optional(),
        /// Whether the times in its file count.
        applicability: Keyword<bool> = APPLICABILITY.or_first(),
    }
    checked by check_ranges
}

/// The Area, read as the entry's other fields ask.
fn zone_area<'a>() -> impl Member<'a, AreaDraft<'a>> {
    let read = |zone: &Object<'a>, name: &str| {
        let from_file = zone.get("from_file").and_then(|it| FromFile::read_choice(&it));
        // A bad value is refused when the field itself is read.
        let times = zone.at("applicability").as_text();
        let keeps_times = times.is_some_and(|it| swarmtrack_input::spells(it, "file"));
        let options = AreaOptions { is_zone: true, from_file, keeps_times };
        let area = AreaDraft::read(zone.require(name)?, &options)?;
        if options.from_file.is_some() && !area.places().is_empty() {
            zone.at("from_file").warn("has no effect, since the area is not a file or GeoJSON");
        }
        Some(area)
    };
    member(read, |all| required(forms::area(all)))
}

fn check_ranges<A>(zone: Zone<A>, object: &Object) -> Option<Zone<A>> {
    if let (Some(floor_m), Some(ceiling_m)) = (zone.floor_m, zone.ceiling_m)
        && ceiling_m <= floor_m
    {
        object.at("ceiling_m").expected::<()>(format_args!("above floor_m, which is {floor_m}"));
    }
    if zone.until_s.is_some_and(|until_s| until_s <= zone.from_s) {
        object.at("until_s").expected::<()>(format_args!("later than from_s, {}", zone.from_s));
    }
    Some(zone)
}

impl<A> Zone<A> {
    /// Refuses times in an `add`, which applies at its own time and can be undone by `remove`.
    pub(super) fn refuse_times(&self, object: &Object) {
        let stated = [
            ("from_s", self.from_s > 0.0),
            ("until_s", self.until_s.is_some()),
            ("applicability", self.applicability.value),
        ];
        for (name, _) in stated.into_iter().filter(|(_, is_stated)| *is_stated) {
            object.at(name).refuse(
                "is for the mission's zones; one that a command adds is in force from then until a remove",
            );
        }
    }

    /// The names of its zones that end by their own times, as if a command removed them.
    pub(super) fn ending_names<'f>(
        &self,
        entry: &'f str,
        features: impl ExactSizeIterator<Item = &'f Feature>,
    ) -> Vec<String> {
        if features.len() == 0 {
            return self.until_s.iter().map(|_| entry.into()).collect();
        }
        let ending =
            named(entry, features).filter(|(_, it)| self.until_s.is_some() || it.times.is_some());
        ending.map(|(name, _)| name.into()).collect()
    }
}

/// Each Feature with the name of its zone. An only Feature's zone has the entry's name.
fn named<'f>(
    entry: &'f str,
    features: impl ExactSizeIterator<Item = &'f Feature>,
) -> impl Iterator<Item = (&'f str, &'f Feature)> {
    let are_several = features.len() > 1;
    features.map(move |it| (it.name.as_deref().filter(|_| are_several).unwrap_or(entry), it))
}

impl Zone {
    pub(super) fn area_features(&self) -> &[Feature] {
        if let Area::Features { features, .. } = &self.area { features } else { &[] }
    }

    pub(super) fn names_and_features(&self) -> impl Iterator<Item = (&str, &Feature)> {
        named(&self.name, self.area_features().iter())
    }

    /// The names of the zones that it makes, if it makes several.
    pub(crate) fn member_names(&self) -> impl Iterator<Item = &str> {
        let several = Some(self.area_features()).filter(|features| features.len() > 1);
        several.into_iter().flatten().filter_map(|feature| feature.name.as_deref())
    }
}

impl<'a> Zone<AreaDraft<'a>> {
    /// Its Features, whose names become those of its zones. An Area of Places has none.
    pub(super) fn features(&mut self) -> &mut [FeatureDraft<'a>] {
        if let AreaForm::GeoJson(features) = &mut self.area.written { features } else { &mut [] }
    }

    pub(super) fn feature_drafts(&self) -> &[FeatureDraft<'a>] {
        if let AreaForm::GeoJson(features) = &self.area.written { features } else { &[] }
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
        let Self { kind, buffer_m, floor_m, ceiling_m, from_s, until_s, applicability, .. } = self;
        let zone = Zone {
            name,
            kind,
            area: self.area.resolved(),
            from_file: None,
            buffer_m,
            floor_m,
            ceiling_m,
            from_s,
            until_s,
            applicability,
        };
        Some((zone, zones))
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
        let (mut zones, mut far, mut near) = (Vec::new(), None, Vec::<&FeatureDraft>::new());
        let (mut repairs, mut without_height) = (Repairs::default(), Tally::default());
        for ((name, feature), draft) in
            named(name, features.iter().map(|it| &it.feature)).zip(features)
        {
            for part in &feature.parts {
                let anchor = context.anchor(part);
                if anchor.is_some() && !context.may_reach(&part.outline) {
                    if let Outline::Polygons(polygons) = &part.outline {
                        draft.repair_polygons(polygons, in_degrees, &mut repairs)?;
                    }
                    far = far.or(anchor);
                } else if let Some((region, anchor)) =
                    draft.region(part, context, &mut repairs)?.zip(anchor)
                {
                    let heights_m = part.layer.map(|layer| layer.heights_m(context.frame, anchor));
                    match self.zone(name, region, heights_m.unwrap_or(FULL_HEIGHT_M)) {
                        Some(zone) => zones.push(zone),
                        None => without_height.add(quote(name)),
                    }
                    if near.last().is_none_or(|last| !std::ptr::eq(*last, draft)) {
                        near.push(draft);
                    }
                }
            }
        }
        repairs.warn(&self.area.field);
        if let Some(names) = without_height.any() {
            self.area.field.warn(format_args!(
                "layers whose ceiling would not be above their floor are left out ({names}); check \
                 floor_m, ceiling_m and origin.alt_m"
            ));
        }
        match far {
            _ if !near.is_empty() => self.warn_of_approximations(&near, context),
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
        (floor_m < ceiling_m).then(|| {
            let (name, kind, region) = (name.into(), self.kind.value, widen(region, self.buffer_m));
            model::Thing::Zone(Arc::new(model::Zone { name, kind, region, floor_m, ceiling_m }))
        })
    }

    /// Warns of each part of a published zone that is ignored or only approximated.
    fn warn_of_approximations(&self, features: &[&FeatureDraft], context: PlaceContext) {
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
        let origin = context.frame.origin();
        let sea_m = geoid_height_m(origin.lat_deg, origin.lon_deg);
        if self.floor_m.is_none() && [0.0, sea_m].contains(&origin.height_m) {
            let what = "origin.alt_m is 0, so unless the ground is at sea level, set it to the \
                        ground's height, or a zone whose floor is above the sea floats too high";
            warn(&|it| layers(it).iter().any(|layer| layer.has_absolute_floor()), what);
        }
        if !self.applicability.value {
            let what = r#"without "applicability": "file", a zone with limitedApplicability or applicability is in force at all times"#;
            warn(&|it| applicability::written(&it.field).is_some(), what);
        }
        for open_type in OPEN_TYPES.into_iter().filter(|_| self.kind.value == ZoneKind::NoFly) {
            let what = format!("the entry's kind makes even the type {open_type} a no-fly zone");
            warn(&|it| it.feature.open_type == Some(open_type), &what);
        }
    }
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
