//! How tracks are written.

use swarmtrack_mission::input::Value;
use swarmtrack_output::Format;
use swarmtrack_run::read_options;

use crate::Error;

/// How tracks are written. The default is one GeoJSON FeatureCollection, with a line for each drone.
#[derive(Clone, Debug, Default)]
pub struct Options(pub(crate) swarmtrack_output::Options);

impl Options {
    /// Reads options by the names and values of the server's query parameters: `format`, `geometry`,
    /// `window_s`, `tolerance_m`, `times`, `altitude`, `decimals`, `fields`, `crs` and `truth`.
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
        read_options(&Value::from_pairs(pairs), Format::GeoJson).map(Self).map_err(Error::refused)
    }
}
