//! What an answer key says of the reports that went with it.

use serde::{Deserialize, Serialize};
use swarmtrack_output::Options;
use utoipa::ToSchema;

/// How the reports were sent. What is left out was at its default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    /// A feed's timestamps: `mission` or `wall`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub clock: Option<String>,
    /// The flocks that were sent. An empty list means all.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub flock: Option<Vec<String>>,
    /// Whether the reports were sent without the mission's faults.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub truth: Option<bool>,
    /// What the reports' heights were measured from.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub altitude: Option<String>,
    /// The decimals of the reports' degrees.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub decimals: Option<u8>,
}

impl Delivery {
    /// For tracks that are written with these options.
    pub fn of(options: &Options) -> Self {
        let defaults = Options::default();
        Self {
            clock: None,
            flock: (!options.flocks.is_empty()).then(|| options.flocks.clone()),
            truth: options.truth.then_some(true),
            altitude: (options.altitude != defaults.altitude)
                .then(|| options.altitude.keyword().into()),
            decimals: (options.decimals != defaults.decimals).then_some(options.decimals),
        }
    }
}
