//! Reads a Feature's name, heights and radius from its properties, and warns of what it leaves.

use std::collections::HashMap;

use swarmtrack_input::{Field, Tally, Value, quote};

use super::from_file::FromFile;
use super::geojson::feature_name;
use super::layer::{FOOT_M, Layer, Limit, Reference};
use super::properties::{self, Property, is_generated, likely_name};
use super::spellings::{FLIGHT_LEVEL_M, Role, Scale, Side, classify, quantity};
use crate::limits::CIRCLE_RADII_M;

/// A property, with what its key says about it.
pub(super) struct Attribute<'p> {
    property: &'p Property<'p>,
    role: Role,
    scale: Scale,
}

/// Reads the Features of one Area, one after another.
#[derive(Debug)]
pub(super) struct AttributeReader<'o> {
    from_file: Option<&'o FromFile>,
    /// Every key so far. The Features of a file have the same few.
    roles: HashMap<String, (Role, Scale)>,
    /// The keys of each kind of property that there is something to say about.
    unread_heights: Tally,
    unread_radii: Tally,
    unread_names: Tally,
    without_unit: Tally,
    without_reference: Tally,
    is_facility_map: bool,
}

impl<'o> AttributeReader<'o> {
    pub fn new(from_file: Option<&'o FromFile>) -> Self {
        Self {
            from_file,
            roles: HashMap::new(),
            unread_heights: Tally::default(),
            unread_radii: Tally::default(),
            unread_names: Tally::default(),
            without_unit: Tally::default(),
            without_reference: Tally::default(),
            is_facility_map: false,
        }
    }

    pub fn classify<'p>(&mut self, properties: &'p [Property<'p>]) -> Vec<Attribute<'p>> {
        let attribute = |property: &'p Property<'p>| {
            let (role, scale) = self.roles.get(&property.key).copied().unwrap_or_else(|| {
                *self.roles.entry(property.key.clone()).or_insert(classify(&property.key))
            });
            Attribute { property, role, scale }
        };
        properties.iter().map(attribute).collect()
    }

    pub fn name(&mut self, feature: &Value, properties: &[Property]) -> Option<String> {
        let (own, likely) = (feature_name(feature), likely_name(feature, properties));
        let Some(from_file) = self.from_file else {
            if let Some(better) = likely.filter(|_| own.is_some_and(is_generated)) {
                self.unread_names.add(quote(&better.key));
            }
            return own.map(String::from);
        };
        let named = from_file.name.as_ref();
        let named = named.and_then(|key| properties.iter().find(|it| it.is_called(key)));
        named.or(likely).map(|it| &*it.text).or(own).map(String::from)
    }

    /// The radius of a Feature's Points.
    pub fn radius_m(&mut self, all: &[Attribute]) -> Option<f64> {
        let named = self.from_file.and_then(|it| it.radius.as_ref());
        let is_radius = |it: &&Attribute| match named {
            Some(key) => it.property.is_called(key),
            None => it.role == Role::Radius,
        };
        let beside = all.iter().find(|it| it.role == Role::RadiusUnit);
        let beside = beside.map_or(Some(Scale::default()), |it| Scale::parse(&it.property.text));
        let read = |it: &Attribute| {
            let (number, own) = quantity(&it.property.text)?;
            let constant = self.from_file?.unit.filter(|_| named.is_some()).map(|it| it.value);
            let unit_m = own.or(it.scale).or(beside?).unit_m.or(constant).unwrap_or(1.0);
            Some(number * unit_m).filter(|radius_m| CIRCLE_RADII_M.contains(radius_m))
        };
        let radius_m = all.iter().filter(is_radius).find_map(read);
        let suspects = all.iter().filter(|it| is_radius(it) || it.role == Role::PerhapsRadius);
        for unread in suspects.filter(|_| radius_m.is_none()) {
            self.unread_radii.add(quote(&unread.property.key));
        }
        radius_m
    }

    /// Whether the user has named a height's property, which then overrides any other height.
    pub fn has_named_heights(&self) -> bool {
        self.from_file.is_some_and(|it| it.floor.is_some() || it.ceiling.is_some())
    }

    pub fn layer(&mut self, all: &[Attribute]) -> Option<Layer> {
        if let Some(layer) = self.facility_map_layer(all) {
            return Some(layer);
        }
        let lower = self.limit(all, Side::Lower);
        // An upper limit that is not above the lower one is a publisher's code for "unknown".
        let upper = self.limit(all, Side::Upper).filter(|(_, upper)| {
            let below = lower.map(|(_, it)| it).filter(|it| it.reference == upper.reference);
            upper.height_m > below.map_or(0.0, |it| it.height_m)
        });
        for it in all {
            let is_used = |limit: Option<(&Property, _)>| {
                limit.is_some_and(|(used, _)| std::ptr::eq(used, it.property))
            };
            let value = || quantity(&it.property.text).filter(|(number, _)| *number != 0.0);
            let is_open = |side| if side == Side::Lower { lower } else { upper }.is_none();
            let is_unread = match it.role {
                _ if is_used(lower) || is_used(upper) => false,
                _ if self.is_named(it, Side::Lower) || self.is_named(it, Side::Upper) => true,
                Role::Limit { side, is_vague: false } => is_open(side),
                Role::Limit { side, is_vague: true } => {
                    is_open(side) && value().is_some_and(|(_, own)| own != Scale::default())
                }
                Role::PerhapsHeight => lower.and(upper).is_none() && value().is_some(),
                _ => false,
            };
            if is_unread {
                self.unread_heights.add(quote(&it.property.key));
            }
        }
        Layer::between(lower.map(|(_, it)| it), upper.map(|(_, it)| it))
    }

    /// In the FAA's facility maps, `CEILING` is how high a drone may fly, so the zone begins there.
    fn facility_map_layer(&mut self, all: &[Attribute]) -> Option<Layer> {
        let find = |key| all.iter().find(|it| it.property.key.eq_ignore_ascii_case(key));
        self.from_file.filter(|_| !self.has_named_heights()).and(find("APT1_LAANC"))?;
        let (feet, _) = quantity(&find("CEILING")?.property.text)?;
        self.is_facility_map = true;
        Layer::between(Some(Limit { height_m: feet * FOOT_M, reference: Reference::Agl }), None)
    }

    fn named_key(&self, side: Side) -> Option<&'o str> {
        let from_file = self.from_file?;
        if side == Side::Lower { from_file.floor.as_deref() } else { from_file.ceiling.as_deref() }
    }

    fn is_named(&self, attribute: &Attribute, side: Side) -> bool {
        self.named_key(side).is_some_and(|key| attribute.property.is_called(key))
    }

    /// One limit, from the property that says the most about it.
    fn limit<'p>(
        &mut self,
        all: &[Attribute<'p>],
        side: Side,
    ) -> Option<(&'p Property<'p>, Limit)> {
        let from_file = self.from_file?;
        let other_side = if side == Side::Lower { Side::Upper } else { Side::Lower };
        let scale_of = |side| {
            let beside = all.iter().filter(|it| it.role == Role::ScaleOf(side));
            beside.filter_map(|it| stated_scale(it.property)).fold(Scale::default(), Scale::or)
        };
        let beside = scale_of(Some(side)).or(scale_of(None));
        let candidates = all.iter().filter(|it| !it.property.is_one_of_many).filter_map(|it| {
            let is_vague = match it.role {
                _ if self.is_named(it, side) => false,
                _ if self.named_key(side).is_some() || self.is_named(it, other_side) => {
                    return None;
                }
                Role::Limit { side: own, is_vague } if own == side => is_vague,
                _ => return None,
            };
            let (number, own) = quantity(&it.property.text)?;
            let is_height = !is_vague || own != Scale::default();
            is_height.then_some((it.property, number, own.or(it.scale)))
        });
        let (property, number, own) =
            candidates.min_by_key(|(.., own)| (own.reference.is_none(), own.unit_m.is_none()))?;

        // A flight level is a pressure altitude. In the standard atmosphere that is above the sea.
        let is_level = own.or(beside).unit_m == Some(FLIGHT_LEVEL_M);
        let level = Scale { unit_m: None, reference: is_level.then_some(Reference::Amsl) };
        let scale = level.or(own).or(beside).or(Scale {
            unit_m: from_file.unit.map(|it| it.value),
            reference: from_file.reference.map(|it| it.value),
        });
        if number > 0.0 && scale.unit_m.is_none() {
            self.without_unit.add(quote(&property.key));
        }
        if number > 0.0 && scale.reference.is_none() {
            self.without_reference.add(quote(&property.key));
        }
        let height_m = number * scale.unit_m.unwrap_or(1.0);
        Some((property, Limit { height_m, reference: scale.reference.unwrap_or(Reference::Agl) }))
    }

    /// Refuses a named property that no Feature has, which is a slip of the pen.
    pub fn require_named<'v>(
        &self,
        area: &Field,
        features: impl Iterator<Item = &'v Value> + Clone,
    ) -> Option<()> {
        let Some(FromFile { name, floor, ceiling, radius, .. }) = self.from_file else {
            return Some(());
        };
        let all = || features.clone().flat_map(properties::of);
        for key in [name, floor, ceiling, radius].into_iter().flatten() {
            if !all().any(|it| it.is_called(key)) {
                let keys: Tally = all().map(|it| quote(&it.key)).collect();
                let known = keys.any().map(|keys| format!("; it has {keys}")).unwrap_or_default();
                return area.fail(format_args!(
                    "has no value for the property {}, which from_file names{known}",
                    quote(key)
                ));
            }
        }
        Some(())
    }

    pub fn warn(&self, area: &Field) {
        let fix = |keys| match self.from_file {
            None => {
                r#"to read them, give the zone "from_file": true, or name them in from_file"#.into()
            }
            Some(_) => format!("check their values, or name them in from_file as {keys}"),
        };
        if let Some(keys) = self.unread_heights.any() {
            let fix: String = fix("floor and ceiling");
            area.warn(format_args!(
                "properties that look like heights were not read ({keys}); {fix}"
            ));
        }
        if let Some(keys) = self.unread_radii.any() {
            let fix = fix("radius");
            area.warn(format_args!(
                "properties that look like radii were not read ({keys}); {fix}"
            ));
        }
        if let Some(keys) = self.unread_names.any() {
            area.warn(format_args!(
                r#"its zones have names such as kml_1; to name them after {keys}, give the zone "from_file": true"#
            ));
        }
        if let Some(keys) = self.without_unit.any() {
            area.warn(format_args!(
                "heights with no unit are read as meters ({keys}); say which with from_file.unit"
            ));
        }
        if let Some(keys) = self.without_reference.any() {
            area.warn(format_args!(
                "heights with no reference are read as above ground ({keys}); say which with from_file.reference"
            ));
        }
        if self.is_facility_map {
            area.warn(
                "is an FAA facility map, whose CEILING is how high a drone may fly, so each zone \
                 begins at that many feet above ground; for the air below, name it as from_file.ceiling",
            );
        }
    }
}

/// The unit or the reference that a property such as `uom` or `lowerRef` gives.
fn stated_scale(property: &Property) -> Option<Scale> {
    // openAIP numbers both.
    let text = property.text.trim_end_matches(".0");
    let word = match (property.key.rsplit_once("Limit.").map(|it| it.1), text) {
        (Some("unit"), "0") => "m",
        (Some("unit"), "1") => "ft",
        (Some("unit"), "6") => "fl",
        (Some("referenceDatum"), "0") => "agl",
        (Some("referenceDatum"), "1" | "2") => "amsl",
        // AIXM's codes for a height and an altitude.
        (_, "HEI") => "agl",
        (_, "ALT") => "amsl",
        (_, word) => word,
    };
    Scale::parse(word)
}
