//! No-fly and watched zones. One entry makes a zone of each Feature of its Area.

use std::sync::Arc;

use serde::Serialize;
use swarmtrack_model::{self as model, Region};
use utoipa::ToSchema;

use crate::ground::{AreaDraft, NO_GROUND, Outline, PlotDraft, Site, Spot, Written, in_degrees};
use crate::input::{Field, Object, Value, quote, spells};
use crate::limits::{HEIGHTS_M, REACH_M};
use crate::{Area, forms};

pub(super) const NAMES: &[&str] = &["area", "name", "kind", "floor_m", "ceiling_m"];

/// A part of the sky to keep out of, or to watch.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Zone {
    /// Left out, it is its one Feature's `name` property, or else `zone1`, `zone2` and so on.
    #[schema(required = false, min_length = 1, max_length = 128)]
    pub name: String,
    /// Whether it keeps drones out.
    #[schema(required = false, default = "no_fly")]
    pub kind: ZoneKind,
    /// Its outline. Several Features make a zone each, named after their `name` property.
    #[schema(value_type = forms::Area)]
    pub area: Area,
    /// Above the origin. Left out, it is an ED-318 layer's, or else there is no way under.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = -12000, maximum = 100000)]
    pub floor_m: Option<f64>,
    /// Above the origin. Left out, it is an ED-318 layer's, or else there is no way over.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = -12000, maximum = 100000)]
    pub ceiling_m: Option<f64>,
}

/// What a zone is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ZoneKind {
    /// Routes are planned around it, and no drone enters.
    NoFly,
    /// It only records entries and exits.
    Watch,
}

impl Zone {
    /// A watched zone never widens the airspace, since it must not change the motion.
    pub(crate) fn is_drawn(&self) -> bool {
        self.kind == ZoneKind::NoFly && self.area.is_drawn()
    }

    /// The names of the zones that it makes, if it makes several.
    pub(crate) fn member_names(&self) -> impl Iterator<Item = &str> {
        let plots = match &self.area {
            Area::Features { features, .. } if features.len() > 1 => &features[..],
            _ => &[],
        };
        plots.iter().filter_map(|plot| plot.name.as_deref())
    }
}

#[derive(Debug)]
pub(super) struct Draft<'a> {
    kind: ZoneKind,
    area: AreaDraft<'a>,
    floor_m: Option<f64>,
    ceiling_m: Option<f64>,
}

impl<'a> Draft<'a> {
    pub fn read(object: &Object<'a>) -> Option<Self> {
        let kinds = [("no_fly", ZoneKind::NoFly), ("watch", ZoneKind::Watch)];
        let kind = object.keyword("kind", &kinds).unwrap_or(ZoneKind::NoFly);
        let floor_m = object.number("floor_m", HEIGHTS_M);
        let ceiling_m = object.number("ceiling_m", HEIGHTS_M);
        if let Some((floor_m, _)) =
            floor_m.zip(ceiling_m).filter(|(floor_m, top_m)| top_m <= floor_m)
        {
            object
                .at("ceiling_m")
                .expected::<()>(format_args!("above floor_m, which is {floor_m}"));
        }
        let area = AreaDraft::read(object.require("area")?)?;
        Some(Self { kind, area, floor_m, ceiling_m })
    }

    /// Its Features, whose names become those of its zones. An Area of Places has none.
    pub fn plots(&mut self) -> &mut [PlotDraft<'a>] {
        if let Written::GeoJson(plots) = &mut self.area.written { plots } else { &mut [] }
    }

    /// Zones beyond any mission's reach stay in the resolved mission, but not in the engine.
    pub fn settle(self, name: String, site: Site) -> Option<(Zone, Vec<model::Thing>)> {
        let zones = match &self.area.written {
            Written::GeoJson(plots) => self.settle_plots(plots, &name, site)?,
            _ => self.settle_figure(&name, site)?.into_iter().collect(),
        };
        let Self { kind, floor_m, ceiling_m, .. } = self;
        Some((Zone { name, kind, area: self.area.resolved(), floor_m, ceiling_m }, zones))
    }

    fn settle_figure(&self, name: &str, site: Site) -> Option<Option<model::Thing>> {
        let places = self.area.places();
        let beyond = |spot| match spot {
            Spot::Geographic { lat, lon } if site.frame.distance_m(lat, lon) > 2.0 * REACH_M => {
                Some([lon, lat])
            }
            _ => None,
        };
        if let Some(far) = places.iter().map(|it| beyond(it.spot)).collect::<Option<Vec<_>>>() {
            warn_far(&self.area.field, far[0], site);
            return Some(None);
        }
        let region = self.area.region(site, &quote(name))?;
        Some(self.zone(name, region, (f64::NEG_INFINITY, f64::INFINITY)))
    }

    fn settle_plots(
        &self,
        plots: &[PlotDraft],
        name: &str,
        site: Site,
    ) -> Option<Vec<model::Thing>> {
        let (mut zones, mut far, mut has_ground) = (Vec::new(), None, false);
        let mut near = Vec::new();
        for draft in plots {
            let name = draft.plot.name.as_deref().filter(|_| plots.len() > 1).unwrap_or(name);
            for part in &draft.plot.parts {
                let anchor = part.anchor();
                if anchor.is_some() && !site.may_reach(&part.outline) {
                    if let Outline::Polygons(polygons) = &part.outline {
                        draft.mend(polygons, in_degrees)?;
                    }
                    far = far.or(anchor);
                } else if let Some((region, anchor)) = draft.region(part, site)?.zip(anchor) {
                    let heights_m = part.layer.map(|layer| layer.heights_m(site.frame, anchor));
                    zones.extend(self.zone(
                        name,
                        region,
                        heights_m.unwrap_or((f64::NEG_INFINITY, f64::INFINITY)),
                    ));
                    has_ground = true;
                    near.push(draft);
                }
            }
        }
        match far {
            _ if has_ground => self.warn_of_readings(&near),
            Some(position) => warn_far(&self.area.field, position, site),
            None => return self.area.field.fail(NO_GROUND),
        }
        Some(zones)
    }

    /// The entry's own heights come before a layer's, which can leave nothing of that layer.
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
        let kind = match self.kind {
            ZoneKind::NoFly => model::ZoneKind::NoFly,
            ZoneKind::Watch => model::ZoneKind::Watch,
        };
        Some(model::Thing::Zone(Arc::new(model::Zone {
            name: name.into(),
            kind,
            region,
            floor_m,
            ceiling_m,
        })))
    }

    /// Says where ED-318 zones are not taken at their word.
    fn warn_of_readings(&self, plots: &[&PlotDraft]) {
        let warn = |is_so: &dyn Fn(&PlotDraft) -> bool, what: &str| {
            if let Some(first) = plots.iter().find(|plot| is_so(plot)) {
                self.area.field.warn(format_args!("{what}, as in {}", first.plot.subject()));
            }
        };
        let layers = |draft: &PlotDraft| {
            draft.plot.parts.iter().filter_map(|it| it.layer).collect::<Vec<_>>()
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
            warn(&|it| layers(it).iter().any(|layer| layer.needs_ground()), what);
        }
        let has_times = |it: &PlotDraft| matches!(property(it, "limitedApplicability"), Some(Value::List(times)) if !times.is_empty());
        warn(&has_times, "limitedApplicability is not read, so zones are in force at all times");
        let is_open = |it: &PlotDraft| matches!(property(it, "type"), Some(Value::Text(word)) if spells(word, "NO_RESTRICTION"));
        if self.kind == ZoneKind::NoFly {
            warn(&is_open, "the entry's kind makes even the type NO_RESTRICTION a no-fly zone");
        }
    }
}

fn property<'a>(draft: &PlotDraft<'a>, name: &str) -> Option<&'a Value> {
    draft.field.value().member("properties")?.member(name)
}

fn warn_far(field: &Field, [lon, lat]: [f64; 2], site: Site) {
    let looks_swapped = lon.abs() <= 90.0 && site.frame.distance_m(lon, lat) <= REACH_M;
    let hint = if looks_swapped {
        "; its latitudes and longitudes look swapped (GeoJSON and KML put longitude first)"
    } else {
        ""
    };
    field.warn(format_args!(
        "is {} km from the origin, beyond any airspace, so it has no effect{hint}",
        (site.frame.distance_m(lat, lon) / 1000.0).round()
    ));
}
