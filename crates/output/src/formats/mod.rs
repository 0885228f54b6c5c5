//! The table of formats. A new format is a module here and a row below.

mod binary;
mod cot;
mod csv;
mod czml;
mod geojson;
mod kml;
mod palette;
mod parquet;
mod rid;
mod sbs;
mod spec;
pub mod template;
mod xml;

pub use geojson::WrittenPoints;
pub(crate) use spec::{
    FileContext, FileEncoder, FileEncoders, FileSpec, LateHead, NewTrackEncoder, PayloadSpec,
    PointsSpec, SocketSpec,
};
pub use spec::{PayloadContext, SocketContext};
pub use xml::escape_attribute;

/// Declares one enum for each kind of destination, with the formats that have a spec for it. So a
/// format cannot be chosen where it has no encoder.
macro_rules! formats {
    ($(
        #[doc = $doc:literal]
        $name:ident $keyword:literal $(file($file:path))? $(feed($feed:path))? $(socket($socket:path))?;
    )*) => {
        formats!(@enum "The format of a file." Format FileSpec $($($doc $name $keyword $file,)?)*);
        formats!(@enum "The format of a feed's messages." Payload PayloadSpec $($($doc $name $keyword $feed,)?)*);
        formats!(@enum "The format of a socket's frames." Encoding SocketSpec $($($doc $name $keyword $socket,)?)*);
    };
    (@enum $about:literal $enum:ident $spec_type:ident $($doc:literal $name:ident $keyword:literal $spec:path,)*) => {
        #[doc = $about]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $enum {
            $(#[doc = $doc] $name,)*
        }

        impl Default for $enum {
            fn default() -> Self {
                Self::KEYWORDS[0].1
            }
        }

        impl $enum {
            /// Each value with the word that users write for it.
            pub const KEYWORDS: &[(&str, Self)] = &[$(($keyword, Self::$name)),*];

            /// The word that users write for it.
            pub fn keyword(self) -> &'static str {
                Self::KEYWORDS[self as usize].0
            }

            pub(crate) fn spec(self) -> &'static $spec_type {
                match self {
                    $(Self::$name => &$spec,)*
                }
            }
        }
    };
}

// The first row is the default, and earlier rows win a tie in content negotiation.
formats! {
    /// GeoJSON (RFC 7946). A file is one FeatureCollection, with the mission and a summary.
    GeoJson "geojson" file(geojson::COLLECTION) feed(geojson::PAYLOAD) socket(geojson::SOCKET);
    /// Features as a text sequence (RFC 8142).
    GeoJsonSeq "geojsonseq" file(geojson::SEQUENCE);
    /// A Feature on each line.
    NdJson "ndjson" file(geojson::NDJSON);
    /// A report or a waypoint on each line, under a line of headings.
    Csv "csv" file(csv::FILE);
    /// Cesium's packets, one for each drone.
    Czml "czml" file(czml::FILE);
    /// A `gx:Track` for each drone.
    Kml "kml" file(kml::FILE);
    /// A flat JSON object, or the user's own template.
    Json "json" feed(template::PAYLOAD);
    /// Cursor-on-Target events.
    Cot "cot" feed(cot::PAYLOAD);
    /// Network Remote ID. A file is InterUSS's `FlightRecordCollection`, and a message a `RIDFlight`.
    Rid "rid" file(rid::FILE) feed(rid::PAYLOAD);
    /// SBS-1 BaseStation text, as ADS-B receivers serve it.
    Sbs "sbs" feed(sbs::PAYLOAD);
    /// GeoParquet: the CSV's reports in typed columns, each with its point.
    Parquet "parquet" file(parquet::FILE);
    /// Columns of little-endian numbers.
    Binary "binary" socket(binary::SOCKET);
}
