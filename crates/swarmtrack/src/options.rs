//! How tracks are written.

use std::path::Path;

use swarmtrack_input::Value;
use swarmtrack_output as output;
use swarmtrack_run::{Pairs, read_options};

use crate::Error;

/// How tracks are written. The default is one GeoJSON FeatureCollection, with a line for each drone.
#[derive(Clone, Debug, Default)]
pub struct Options(pub(crate) output::Options);

impl Options {
    /// Starts from the defaults.
    ///
    /// ```
    /// use swarmtrack::{Altitude, Field, Format, Options};
    ///
    /// let csv = Options::builder().format(Format::Csv).altitude(Altitude::Msl);
    /// assert!(csv.clone().fields([Field::Group]).build().is_ok());
    /// assert_eq!(csv.decimals(12).build().unwrap_err().problems()[0].path, "decimals");
    /// ```
    pub fn builder() -> OptionsBuilder {
        OptionsBuilder::default()
    }

    /// Reads options by the names and values of the server's query parameters: `format`, `geometry`,
    /// `window_s`, `tolerance_m`, `max_waypoints`, `per`, `flock`, `times`, `altitude`, `decimals`,
    /// `fields`, `crs` and `truth`.
    ///
    /// ```
    /// let thinned = swarmtrack::Options::from_pairs([("tolerance_m", "2"), ("altitude", "msl")]);
    /// assert!(thinned.is_ok());
    /// ```
    ///
    /// # Errors
    ///
    /// Lists every unknown name, every bad value, and every option that would have no effect.
    pub fn from_pairs(
        pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Result<Self, Error> {
        let pairs = pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        OptionsBuilder { pairs, ..OptionsBuilder::default() }.build()
    }
}

/// Collects [`Options`]. Setting an option again replaces it.
// It keeps text, so that one reader judges these options, flags and query parameters alike.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct OptionsBuilder {
    pairs: Pairs,
    default_format: output::Format,
}

impl OptionsBuilder {
    /// The kind of file.
    pub fn format(self, format: Format) -> Self {
        self.set("format", format.keyword())
    }

    /// Takes the format from this file's extension, unless one is set or the extension is unknown.
    pub fn format_for_path(self, path: impl AsRef<Path>) -> Self {
        let named = output::Format::of_path(path.as_ref());
        Self { default_format: named.unwrap_or_default(), ..self }
    }

    /// Lines or points.
    pub fn geometry(self, geometry: Geometry) -> Self {
        self.set("geometry", geometry.keyword())
    }

    /// In `geojsonseq` and `ndjson`, cuts lines into windows this long. The default is 60.
    pub fn window_s(self, window_s: f64) -> Self {
        self.set("window_s", window_s)
    }

    /// Thins each line to waypoints that stay this close to every position.
    pub fn tolerance_m(self, tolerance_m: f64) -> Self {
        self.set("tolerance_m", tolerance_m)
    }

    /// Thins each line to at most this many vertices, from 2. It wins over `tolerance_m`.
    pub fn max_waypoints(self, max_waypoints: u32) -> Self {
        self.set("max_waypoints", max_waypoints)
    }

    /// Whether there is a line or a point for each drone, or for each flock.
    pub fn per(self, per: Per) -> Self {
        self.set("per", per.keyword())
    }

    /// Writes only these flocks. An entry's name stands for all its copies. All flocks still fly.
    pub fn flocks(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.set("flock", Vec::from_iter(names.into_iter().map(Into::into)).join(","))
    }

    /// Where a line's times go.
    pub fn times(self, times: Times) -> Self {
        self.set("times", times.keyword())
    }

    /// What heights are measured from.
    pub fn altitude(self, altitude: Altitude) -> Self {
        self.set("altitude", altitude.keyword())
    }

    /// Decimals of a degree, from 5 to 9. Heights get five fewer. The default is 7.
    pub fn decimals(self, decimals: u8) -> Self {
        self.set("decimals", decimals)
    }

    /// More values for each position, in this order.
    pub fn fields(self, fields: impl IntoIterator<Item = Field>) -> Self {
        self.set("fields", Vec::from_iter(fields.into_iter().map(Field::keyword)).join(","))
    }

    /// Writes GeoJSON, CSV or Parquet in another system, such as `EPSG:3414`. It needs the feature `proj`.
    pub fn crs(self, name: &str) -> Self {
        self.set("crs", name)
    }

    /// With true, points are written without the mission's faults.
    pub fn truth(self, truth: bool) -> Self {
        self.set("truth", truth)
    }

    /// Sets any option by its name, as in [`Options::from_pairs`].
    pub fn set(mut self, name: &str, value: impl ToString) -> Self {
        self.pairs.retain(|(other, _)| other != name);
        self.pairs.push((name.into(), value.to_string()));
        self
    }

    /// Checks the options together.
    ///
    /// # Errors
    ///
    /// As for [`Options::from_pairs`].
    pub fn build(self) -> Result<Options, Error> {
        let options = read_options(&Value::from_pairs(self.pairs), self.default_format);
        options.map(Options).map_err(Error::refused)
    }
}

/// Declares a public enum whose values stand for the keywords of an option.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$value_doc:meta])* $value:ident = $keyword:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$value_doc])* $value,)*
        }

        impl $name {
            #[cfg(test)]
            const KEYWORDS: &[&str] = &[$($keyword),*];

            fn keyword(self) -> &'static str {
                match self {
                    $(Self::$value => $keyword,)*
                }
            }
        }
    };
}

keywords! {
    /// The kind of file.
    Format {
        /// One FeatureCollection (RFC 7946), with the mission and a summary. The default.
        GeoJson = "geojson",
        /// Features as a text sequence (RFC 8142).
        GeoJsonSeq = "geojsonseq",
        /// A Feature on each line.
        NdJson = "ndjson",
        /// A report on each line, or a waypoint if the tracks are thinned, under a line of headings.
        Csv = "csv",
        /// Cesium's packets, one for each drone.
        Czml = "czml",
        /// A `gx:Track` for each drone.
        Kml = "kml",
        /// Remote ID reports, as InterUSS's `FlightRecordCollection`.
        Rid = "rid",
        /// GeoParquet: the CSV's reports in typed columns, each with its point.
        Parquet = "parquet",
    }
}

keywords! {
    /// What a Feature is.
    Geometry {
        /// A drone's track, or a part of it. The default.
        Lines = "lines",
        /// One drone at one time.
        Points = "points",
    }
}

keywords! {
    /// What one line or point stands for.
    Per {
        /// One drone. The default.
        Drone = "drone",
        /// One flock, at its true center, with its `drone_count` and `radius_m`.
        Flock = "flock",
    }
}

keywords! {
    /// Where a line's times go.
    Times {
        /// The property `datetimes`, as in OGC Moving Features. The default.
        Datetimes = "datetimes",
        /// The property `coordTimes`, for Leaflet.
        CoordTimes = "coordTimes",
        /// Unix milliseconds as a fourth coordinate, for kepler.gl.
        Kepler = "kepler",
    }
}

keywords! {
    /// What heights are measured from.
    Altitude {
        /// WGS 84, as RFC 7946 asks. The default.
        Ellipsoid = "ellipsoid",
        /// Mean sea level, by EGM96.
        Msl = "msl",
        /// The mission's origin.
        Origin = "origin",
    }
}

keywords! {
    /// A value that is written only on request.
    Field {
        /// The vertical speed, positive upward.
        ClimbMps = "climb_mps",
        /// The id of the drone's group.
        Group = "group",
        /// Whether it is an appointed leader or the front drone of a V.
        Leader = "leader",
        /// Its present shape.
        Shape = "shape",
        /// Its present color.
        Color = "color",
        /// Whether it is willing to flock.
        Flockable = "flockable",
        /// The share of the wind's drag that it is spared.
        DragRelief = "drag_relief",
        /// What it is doing, such as `ground` or `route`.
        Mode = "mode",
        /// Its charge. Without a battery it is 100.
        BatteryPct = "battery_pct",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_typed_value_is_one_that_the_reader_takes() {
        for (name, keywords) in [
            ("format", Format::KEYWORDS),
            ("geometry", Geometry::KEYWORDS),
            ("per", Per::KEYWORDS),
            ("times", Times::KEYWORDS),
            ("altitude", Altitude::KEYWORDS),
            ("fields", Field::KEYWORDS),
        ] {
            for &keyword in keywords {
                Options::from_pairs([(name, keyword)]).expect(keyword);
            }
        }
    }
}
