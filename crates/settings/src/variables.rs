//! Which setting a `SWARMTRACK_*` variable names.

use serde_json::Value as Json;
use swarmtrack_input::nearest;

use super::{Setting, Settings};

const PREFIX: &str = "SWARMTRACK_";

/// Names the config file, so it cannot be a setting in it.
const CONFIG: &str = "config";

#[derive(Debug, PartialEq, Eq)]
pub enum VariableRole {
    /// The keys that lead to a setting.
    Setting(Vec<String>),
    ConfigFile,
    /// A misspelled setting. It stops the start, since ignoring a misspelled token would leave the
    /// server open.
    Invalid(String),
    /// It has our prefix, but may well be another program's.
    Unknown(&'static str),
    Unrelated,
}

/// The keys that lead to each setting in a listing.
pub fn paths(to_config: &Json) -> Vec<Vec<String>> {
    let Json::Object(table) = to_config else { return vec![Vec::new()] };
    let below = |(key, inner): (&String, _)| {
        let key = key.clone();
        paths(inner).into_iter().map(move |rest| [vec![key.clone()], rest].concat())
    };
    table.iter().flat_map(below).collect()
}

pub fn role_of(variable: &str, value: &str) -> VariableRole {
    let variable = variable.to_ascii_uppercase();
    let Some(name) = variable.strip_prefix(PREFIX) else { return VariableRole::Unrelated };
    // Some programs separate a table from its key with two underscores.
    let name = name.to_ascii_lowercase().replace("__", "_");
    let mut paths = paths(&Settings::default().to_config());
    let names: Vec<String> = paths.iter().map(|path| path.join("_")).collect();
    if let Some(index) = names.iter().position(|known| *known == name) {
        return VariableRole::Setting(paths.swap_remove(index));
    }
    if name == CONFIG {
        return VariableRole::ConfigFile;
    }
    if is_service_link(&name, value) {
        return VariableRole::Unrelated;
    }
    if name.starts_with("feeds") {
        return VariableRole::Invalid("cannot set a feed: write [feeds.NAME] in the config file, where ${NAME} reads a variable".into());
    }
    if name == "port" || name == "host" {
        return VariableRole::Unknown("set the address and the port with SWARMTRACK_LISTEN");
    }
    let names: Vec<&str> = names.iter().map(String::as_str).chain([CONFIG]).collect();
    let in_a_table = |name: &str| nearest(&format!("limits_{name}"), &names);
    let without_table_name = in_a_table(&name).filter(|known| known.ends_with(&format!("_{name}")));
    match without_table_name.or_else(|| nearest(&name, &names)) {
        // Deployments have had variables such as SWARMTRACK_STAGE for longer than this setting.
        Some("state") if nearest(&name, &["store"]).is_none() => {
            VariableRole::Unknown("did you mean SWARMTRACK_STATE?")
        }
        Some(known) => VariableRole::Invalid(format!(
            "is not a setting; did you mean {PREFIX}{}?",
            known.to_uppercase()
        )),
        None if name.starts_with("limit") || name.contains("token") => {
            VariableRole::Invalid(format!("is not a setting; {WHERE_LISTED}"))
        }
        None => VariableRole::Unknown(WHERE_LISTED),
    }
}

const WHERE_LISTED: &str = "config/swarmtrack.toml lists them all";

/// Whether Kubernetes or a Docker link set the variable, as they do for a service whose name begins
/// with `swarmtrack`.
fn is_service_link(name: &str, value: &str) -> bool {
    let name = format!("_{name}_");
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    has(&["_service_host_", "_service_port_", "_env_"])
        || (has(&["_port_"]) && (has(&["_tcp_", "_udp_", "_sctp_"]) || value.contains("p://")))
        || (name.ends_with("_name_") && value.starts_with('/'))
}
