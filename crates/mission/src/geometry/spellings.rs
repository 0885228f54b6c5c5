//! The usual spellings of heights and radii in properties.
//!
//! Publishers build keys from the same few words, as in `lowerLimit`, `UPPER_VAL` and `max_alt_ft`.
//! A key is understood only if all of it consists of those words.

use super::layer::{FOOT_M, Reference};
use super::properties::{squash, suffixes};

/// A flight level is a hundred feet.
pub(super) const FLIGHT_LEVEL_M: f64 = 100.0 * FOOT_M;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Lower,
    Upper,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Word {
    Side(Side),
    /// A side only beside another sign of a height: the `top` of a map's grid is a coordinate.
    VagueSide(Side),
    Height,
    Altitude,
    Radius,
    UnitOf,
    ReferenceOf,
    /// A reference only beside a side, as in `UPPER_CODE`.
    Code,
    /// Its length in meters.
    Unit(f64),
    Reference(Reference),
    Filler,
}

const WORDS: &[(Word, &[&str])] = &[
    (Word::Side(Side::Lower), &["lower", "floor"]),
    (Word::Side(Side::Upper), &["upper", "ceiling"]),
    (Word::VagueSide(Side::Lower), &["min", "minimum", "low", "bottom", "base"]),
    (Word::VagueSide(Side::Upper), &["max", "maximum", "high", "top"]),
    (Word::Height, &["height"]),
    (Word::Altitude, &["alt", "altitude", "elev", "elevation", "vertical"]),
    (Word::Radius, &["radius"]),
    (Word::UnitOf, &["unit", "units", "uom"]),
    (Word::ReferenceOf, &["ref", "reference", "datum"]),
    (Word::Code, &["code"]),
    (Word::Unit(1.0), &["m", "meter", "meters", "metre", "metres"]),
    (Word::Unit(FOOT_M), &["ft", "feet", "foot"]),
    (Word::Unit(FLIGHT_LEVEL_M), &["fl"]),
    (Word::Unit(1000.0), &["km"]),
    (Word::Unit(1852.0), &["nm"]),
    (Word::Reference(Reference::Agl), &["agl", "gnd", "ground", "sfc", "asfc", "surface"]),
    (Word::Reference(Reference::Amsl), &["amsl", "msl", "asl", "std", "egm96"]),
    (Word::Reference(Reference::Wgs84), &["wgs84", "w84", "hae", "ellipsoid"]),
    (Word::Filler, &["limit", "val", "value", "level", "dimensions", "circle", "zone", "above"]),
];

/// Parts of keys that are not understood, but suggest a height.
const HEIGHT_HINTS: &[&str] = &[
    "altitud", "height", "ceiling", "floor", "lower", "upper", "elev", "hoehe", "höhe", "altura",
    "hauteur", "plafond", "plancher", "maxalt", "minalt", "altmax", "altmin", "agl", "msl",
];

fn words(text: &str) -> Option<Vec<Word>> {
    const MAX_WORDS: usize = 8;
    let (squashed, mut found) = (squash(text), Vec::new());
    let mut rest = &*squashed;
    while !rest.is_empty() && found.len() < MAX_WORDS {
        let all = WORDS.iter().flat_map(|(word, all)| all.iter().map(move |it| (*word, it)));
        let (word, spelling) =
            all.filter(|(_, it)| rest.starts_with(*it)).max_by_key(|(_, it)| it.len())?;
        found.push(word);
        rest = &rest[spelling.len()..];
    }
    rest.is_empty().then_some(found)
}

/// What a key or a value says about a number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Scale {
    pub unit_m: Option<f64>,
    pub reference: Option<Reference>,
}

impl Scale {
    fn among(words: &[Word]) -> Self {
        let mut scale = Self::default();
        for word in words {
            match *word {
                Word::Unit(unit_m) => scale.unit_m = Some(unit_m),
                Word::Reference(reference) => scale.reference = Some(reference),
                _ => {}
            }
        }
        scale
    }

    /// Reads a text such as `ft`, `AMSL` or `m AGL`.
    pub fn parse(text: &str) -> Option<Self> {
        let is_scale = |it: &Word| matches!(it, Word::Unit(_) | Word::Reference(_) | Word::Filler);
        words(text).filter(|all| all.iter().all(is_scale)).map(|all| Self::among(&all))
    }

    /// Takes from `other` what this leaves open.
    pub fn or(self, other: Self) -> Self {
        Self { unit_m: self.unit_m.or(other.unit_m), reference: self.reference.or(other.reference) }
    }
}

/// What a property holds, by its key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// One that `is_vague` counts only if its value has a unit or a reference.
    Limit {
        side: Side,
        is_vague: bool,
    },
    /// The unit or the reference of one limit, or of both.
    ScaleOf(Option<Side>),
    Radius,
    RadiusUnit,
    PerhapsHeight,
    PerhapsRadius,
    Other,
}

/// A key's role, and the unit and the reference that it names itself.
pub(super) fn classify(key: &str) -> (Role, Scale) {
    let Some(words) = suffixes(key).find_map(words) else {
        let last_words = || key.rsplit(|it: char| !it.is_alphanumeric()).take(2);
        let scale = last_words().filter_map(Scale::parse).fold(Scale::default(), Scale::or);
        return (guess(key), scale);
    };
    let (scale, has) = (Scale::among(&words), |word| words.contains(&word));
    let side_of = |word: fn(Side) -> Word| {
        [Side::Lower, Side::Upper].into_iter().find(|side| has(word(*side)))
    };
    let (sure_side, vague_side) = (side_of(Word::Side), side_of(Word::VagueSide));
    let is_height = has(Word::Height) || has(Word::Altitude);
    let role = match sure_side.or(vague_side) {
        _ if has(Word::Radius) && has(Word::UnitOf) => Role::RadiusUnit,
        _ if has(Word::Radius) => Role::Radius,
        side if has(Word::UnitOf) || has(Word::ReferenceOf) => Role::ScaleOf(side),
        Some(side) if has(Word::Code) => Role::ScaleOf(Some(side)),
        Some(side) => {
            let is_vague = sure_side.is_none() && !is_height && scale == Scale::default();
            Role::Limit { side, is_vague }
        }
        None if has(Word::Height) => Role::Limit { side: Side::Upper, is_vague: false },
        None => guess(key),
    };
    (role, scale)
}

fn guess(key: &str) -> Role {
    let squashed = squash(key);
    let has_any = |hints: &[&str]| hints.iter().any(|hint| squashed.contains(hint));
    let has_alt =
        key.split(|it: char| !it.is_alphabetic()).any(|it| it.eq_ignore_ascii_case("alt"));
    if has_any(&["radius", "rayon"]) {
        Role::PerhapsRadius
    } else if (has_alt || has_any(HEIGHT_HINTS)) && !has_any(&["mode"]) {
        Role::PerhapsHeight
    } else {
        Role::Other
    }
}

/// Reads a value such as `120`, `2500 ft AMSL`, `FL95`, `GND` or `UNL`, which is infinite.
pub(super) fn quantity(text: &str) -> Option<(f64, Scale)> {
    const LONGEST_BYTES: usize = 40;
    if text.len() > LONGEST_BYTES {
        return None;
    }
    let text = text.to_ascii_lowercase();
    let on_ground = Scale { unit_m: Some(1.0), reference: Some(Reference::Agl) };
    match &*text {
        "gnd" | "sfc" | "ground" | "surface" => return Some((0.0, on_ground)),
        "unl" | "unltd" | "unlim" | "unlimited" => return Some((f64::INFINITY, on_ground)),
        _ => {}
    }
    let (number, scale) = match text.strip_prefix("fl") {
        Some(level) => (level, "fl"),
        None if text.parse::<f64>().is_ok() => (&*text, ""),
        None => text.split_at(text.find(char::is_alphabetic)?),
    };
    Some((number.trim().parse().ok().filter(|it: &f64| it.abs() < 1e9)?, Scale::parse(scale)?))
}
