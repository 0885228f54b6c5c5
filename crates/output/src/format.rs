//! The kinds of file, and what each one's specification decides.

use crate::{Altitude, Geometry};

/// The kind of file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// One FeatureCollection (RFC 7946), with the mission and a summary.
    #[default]
    GeoJson,
    /// Features as a text sequence (RFC 8142).
    GeoJsonSeq,
    /// A Feature on each line.
    NdJson,
    /// A report on each line, under a line of headings.
    Csv,
    /// Cesium's packets, one for each drone.
    Czml,
    /// A `gx:Track` for each drone.
    Kml,
    /// Remote ID reports, as InterUSS's `FlightRecordCollection`.
    Rid,
}

impl Format {
    /// Each value with the word that users write for it.
    pub const KEYWORDS: &[(&str, Self)] = &[
        ("geojson", Self::GeoJson),
        ("geojsonseq", Self::GeoJsonSeq),
        ("ndjson", Self::NdJson),
        ("csv", Self::Csv),
        ("czml", Self::Czml),
        ("kml", Self::Kml),
        ("rid", Self::Rid),
    ];

    /// The word that users write for it.
    pub fn keyword(self) -> &'static str {
        Self::KEYWORDS[self as usize].0
    }

    /// Its `Content-Type`.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::GeoJson => "application/geo+json",
            Self::GeoJsonSeq => "application/geo+json-seq",
            Self::NdJson => "application/x-ndjson",
            // Without a charset, many clients read text as Latin-1.
            Self::Csv => "text/csv; charset=utf-8",
            Self::Czml => "application/czml+json",
            Self::Kml => "application/vnd.google-earth.kml+xml",
            Self::Rid => "application/x-rid+json",
        }
    }

    /// The extensions of such files, the usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::GeoJson => &["geojson", "json"],
            Self::GeoJsonSeq => &["geojsons", "geojsonseq"],
            Self::NdJson => &["ndjson", "jsonl", "geojsonl"],
            Self::Csv => &["csv"],
            Self::Czml => &["czml"],
            Self::Kml => &["kml"],
            Self::Rid => &["rid"],
        }
    }

    /// Whether it is a stream of Features, with no room for the mission or a summary.
    pub fn is_sequence(self) -> bool {
        matches!(self, Self::GeoJsonSeq | Self::NdJson)
    }

    /// Whether it is made of Features.
    pub fn is_geojson(self) -> bool {
        self == Self::GeoJson || self.is_sequence()
    }

    /// Whether it has room for more `fields`, and for coordinates in another `crs`.
    pub fn has_columns(self) -> bool {
        self.is_geojson() || self == Self::Csv
    }

    /// The only geometry that it can hold, if there is no choice.
    pub fn geometry(self) -> Option<Geometry> {
        match self {
            Self::Csv | Self::Rid => Some(Geometry::Points),
            Self::Czml | Self::Kml => Some(Geometry::Lines),
            Self::GeoJson | Self::GeoJsonSeq | Self::NdJson => None,
        }
    }

    /// What its readers measure heights from, if they cannot be told otherwise.
    pub fn altitude(self) -> Option<Altitude> {
        match self {
            Self::Czml | Self::Rid => Some(Altitude::Ellipsoid),
            Self::Kml => Some(Altitude::Msl),
            Self::GeoJson | Self::GeoJsonSeq | Self::NdJson | Self::Csv => None,
        }
    }
}
