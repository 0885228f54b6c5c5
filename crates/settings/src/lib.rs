//! Internal to swarmtrack, and free to change: the settings of a server or a worker.
//!
//! Flags override `SWARMTRACK_*` variables, which override the config file. All three go through
//! the reader that missions use, rather than through serde, so that every mistake is reported at
//! once, with a hint, and without quoting a secret.

mod addresses;
mod admission;
mod base_path;
mod feeds;
mod hosts;
mod jobs;
mod limits;
mod map_style;
mod sources;
mod table;
mod token;
mod toml;
mod values;
mod variables;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

pub use addresses::{NatsAddress, StoreAddress};
pub use base_path::BasePath;
pub use feeds::{FeedSettings, NamedFeeds};
pub use hosts::{FrameAncestor, HostName, Origin, is_loopback};
pub use jobs::JobSettings;
pub use limits::{Limits, raise};
pub use map_style::MapStyle;
pub use sources::Sources;
pub use table::Setting;
use table::{SettingValue, table};
pub use token::Token;
use tracing::Level;
pub use values::{LogFormat, Threads};

// Each line is a setting, and config/swarmtrack.toml lists it.
table! {
    /// All settings of a server or a worker.
    #[derive(Clone, Debug)]
    pub struct Settings {
        /// Port 0 takes a free one.
        listen: SocketAddr = (Ipv4Addr::LOCALHOST, 8080).into(),
        /// What clients must present, if anything.
        token: Option<Token> = None,
        /// Whether anyone who can reach the address may use it, when there is no token.
        allow_anonymous: bool = false,
        /// Other sites whose pages may call the server.
        allowed_origins: Vec<Origin> = Vec::new(),
        /// If there are any, the only names besides `localhost` that the server answers to.
        allowed_hosts: Vec<HostName> = Vec::new(),
        /// The prefix that a proxy strips from each request's path. It leads every link.
        base_path: BasePath = BasePath::default(),
        /// The sites whose pages may embed the viewer.
        frame_ancestors: Vec<FrameAncestor> = Vec::new(),
        /// The street map that the viewer offers, if any.
        map_style: Option<MapStyle> = MapStyle::default_style(),
        /// Sites besides the style's own that its tiles, fonts and sprites come from.
        map_origins: Vec<Origin> = Vec::new(),
        /// How many threads compute.
        threads: Threads = Threads(0),
        /// The format of the log on standard error.
        log_format: LogFormat = LogFormat::Text,
        /// The least severe level that is logged.
        log_level: Level = Level::INFO,
        /// The folder in which simulations, and jobs without NATS, outlive the server.
        state: Option<PathBuf> = None,
        /// The broker that shares out jobs. Without one, they run in the server's process.
        nats: Option<NatsAddress> = None,
        /// Where the jobs of that broker keep their missions and results.
        store: Option<StoreAddress> = None,
        /// How workers share the sectors.
        jobs: JobSettings = JobSettings::default(),
        /// What clients may ask for.
        limits: Limits = Limits::default(),
        /// Where simulations may push their reports.
        feeds: FeedSettings = FeedSettings::default(),
    }
}

#[cfg(test)]
mod tests {
    use swarmtrack_input::Value;

    use super::*;

    const STORED: &str = include_str!("../../../config/swarmtrack.toml");

    #[test]
    fn the_stored_config_lists_every_setting_with_its_default() {
        let tree = toml::parse(STORED.as_bytes()).unwrap();
        let defaults = Settings::default().to_config();
        for path in variables::paths(&defaults) {
            let stated = path.iter().try_fold(&tree, |table: &Value, key| table.member(key));
            assert!(stated.is_some(), "config/swarmtrack.toml lacks {}", path.join("."));
        }
        let mut settings = Settings::default();
        assert_eq!(settings.apply(&tree), Ok(Vec::new()));
        assert_eq!(settings.to_config(), defaults);
        assert!(settings.token.is_none());
    }

    #[test]
    fn the_docs_name_every_setting() {
        let docs = [
            include_str!("../../../docs/reference/operations.md"),
            include_str!("../../../docs/reference/limits.md"),
        ]
        .concat();
        for path in variables::paths(&Settings::default().to_config()) {
            let key = format!("`{}`", path.last().unwrap());
            assert!(
                docs.contains(&key),
                "docs/reference/operations.md and docs/reference/limits.md lack {key}"
            );
        }
    }
}
