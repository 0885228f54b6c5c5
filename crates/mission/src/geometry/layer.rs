//! The heights of an ED-318 zone.

use serde::Serialize;
use swarmtrack_geodesy::{Geodetic, LocalFrame, geoid_height_m};

use swarmtrack_input::Field;

pub(super) const FOOT_M: f64 = 0.3048;

/// ED-318's `layer`, in meters. A limit that is left out is no limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Layer {
    #[serde(skip_serializing_if = "Option::is_none")]
    lower: Option<f64>,
    lower_reference: Reference,
    #[serde(skip_serializing_if = "Option::is_none")]
    upper: Option<f64>,
    upper_reference: Reference,
    uom: &'static str,
}

/// What a height is above.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Reference {
    Agl,
    Amsl,
    Wgs84,
}

impl Reference {
    pub(super) const WORDS: &[(&str, Self)] =
        &[("AGL", Self::Agl), ("AMSL", Self::Amsl), ("WGS84", Self::Wgs84)];
}

/// A floor or a ceiling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Limit {
    pub height_m: f64,
    pub reference: Reference,
}

impl Layer {
    /// The layer between two limits, unless both are missing or infinite.
    pub(super) fn between(lower: Option<Limit>, upper: Option<Limit>) -> Option<Self> {
        let [lower, upper] = [lower, upper].map(|it| it.filter(|it| it.height_m.is_finite()));
        let reference = |limit: Option<Limit>| limit.map_or(Reference::Agl, |it| it.reference);
        lower.or(upper).map(|_| Self {
            lower: lower.map(|it| it.height_m),
            lower_reference: reference(lower),
            upper: upper.map(|it| it.height_m),
            upper_reference: reference(upper),
            uom: "m",
        })
    }

    pub(super) fn has_floor(&self) -> bool {
        self.lower.is_some()
    }

    /// Takes a limit that it lacks from `other`, unless that would turn it upside down.
    pub(super) fn or(self, other: Option<Self>) -> Self {
        let Some(other) = other else { return self };
        let Self { lower, lower_reference, .. } = if self.lower.is_some() { self } else { other };
        let Self { upper, upper_reference, .. } = if self.upper.is_some() { self } else { other };
        if lower.zip(upper).is_some_and(|(lower, upper)| upper <= lower) {
            return self;
        }
        Self { lower, lower_reference, upper, upper_reference, ..self }
    }

    pub(crate) fn read(field: &Field) -> Option<Self> {
        let object =
            field.open_object(&["upper", "upperReference", "lower", "lowerReference", "uom"])?;
        let unit_m = object.keyword("uom", &[("m", 1.0), ("ft", FOOT_M)]).unwrap_or(1.0);
        // Publishers write "unlimited" as a row of nines.
        let limit = |name| Some(object.number(name, -1e12..=1e12)? * unit_m);
        let reference = |name| object.keyword(name, Reference::WORDS).unwrap_or(Reference::Agl);
        let layer = Self {
            lower: limit("lower"),
            lower_reference: reference("lowerReference"),
            upper: limit("upper"),
            upper_reference: reference("upperReference"),
            uom: "m",
        };
        match (layer.lower, layer.upper) {
            (Some(lower), Some(upper))
                if upper < lower && layer.lower_reference == layer.upper_reference =>
            {
                object
                    .at("upper")
                    .expected(format_args!("above lower, which is {}", object.at("lower").value()))
            }
            _ => Some(layer),
        }
    }

    /// Whether a limit is above ground level. Missions have no terrain, so that is approximated.
    pub(crate) fn is_above_ground(&self) -> bool {
        let limits = [(self.lower, self.lower_reference), (self.upper, self.upper_reference)];
        limits.iter().any(|(limit, reference)| limit.is_some() && *reference == Reference::Agl)
    }

    /// Whether its floor is above the sea or the ellipsoid, and so depends on the origin's height.
    pub(crate) fn has_absolute_floor(&self) -> bool {
        self.lower.is_some_and(|lower_m| lower_m > 0.0) && self.lower_reference != Reference::Agl
    }

    /// Its floor and ceiling above the origin, for a zone at this longitude and latitude.
    pub(crate) fn heights_m(&self, frame: &LocalFrame, [lon_deg, lat_deg]: [f64; 2]) -> (f64, f64) {
        let up_m = |limit_m: f64, reference| {
            let height_m = match reference {
                Reference::Agl => return limit_m,
                Reference::Amsl => limit_m + geoid_height_m(lat_deg, lon_deg),
                Reference::Wgs84 => limit_m,
            };
            frame.to_local(Geodetic { lat_deg, lon_deg, height_m }).z
        };
        // A zone that stands on the ground or the sea has no way under it.
        let lower = self.lower.filter(|lower_m| *lower_m > 0.0);
        (
            lower.map_or(f64::NEG_INFINITY, |lower_m| up_m(lower_m, self.lower_reference)),
            self.upper.map_or(f64::INFINITY, |upper_m| up_m(upper_m, self.upper_reference)),
        )
    }
}
