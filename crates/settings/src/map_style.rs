//! The address of the viewer's street map.

use serde_json::{Value as Json, json};
use swarmtrack_input::Field;

use super::SettingValue;
use crate::Origin;

/// OpenFreeMap serves OpenStreetMap's data with no key.
const DEFAULT_URL: &str = "https://tiles.openfreemap.org/styles/dark";

/// Where a browser finds a MapLibre style. The server itself never opens it.
#[derive(Clone, Debug)]
pub struct MapStyle {
    url: String,
    origin: Origin,
}

impl MapStyle {
    pub(super) fn default_style() -> Option<Self> {
        Self::parse(DEFAULT_URL)
    }

    fn parse(url: &str) -> Option<Self> {
        let (scheme, rest) = url.split_once("://")?;
        let host = rest.split(['/', '?', '#']).next()?;
        let origin = Origin::parse(&format!("{scheme}://{host}"))?;
        let is_web = ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web));
        // The host goes into a Content-Security-Policy, where a semicolon starts a new rule.
        let is_plain = !url.contains(char::is_whitespace) && !host.contains(';');
        (is_web && is_plain).then(|| Self { url: url.into(), origin })
    }

    /// The address as it was given.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The site that serves the style.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }
}

impl SettingValue for Option<MapStyle> {
    fn read(field: &Field<'_>) -> Option<Self> {
        match field.text()?.trim() {
            "" => Some(None),
            url => MapStyle::parse(url).map(Some).or_else(|| {
                field.expected(
                    "the http:// or https:// address of a MapLibre style, or \"\" for none",
                )
            }),
        }
    }

    fn show(&self) -> Json {
        json!(self.as_ref().map_or("", MapStyle::url))
    }
}
