//! `[feeds.NAME]`: the only addresses that the server ever opens.

use std::path::PathBuf;

use serde_json::{Value as Json, json};
use swarmtrack_feed::{KEYS, Settings};
use swarmtrack_input::{Error, Field, Problem, Value};
use swarmtrack_mission::Plan;

use super::Setting;

/// Options of `swarmtrack feed` that apply to the whole simulation, each with what to do instead.
const SIMULATION_OPTIONS: [(&str, &str); 2] = [
    ("time_scale", "give it when the simulation is created"),
    ("events", "read its events instead"),
];

/// Feeds by name, each with its settings.
pub type NamedFeeds = Vec<(String, Settings)>;

/// The feeds that a simulation may ask for, in the config's order.
#[derive(Clone, Debug, Default)]
pub struct FeedSettings {
    /// The folder in which relative paths are resolved: that of the config file.
    pub(super) folder: PathBuf,
    all: NamedFeeds,
}

impl FeedSettings {
    /// Their names.
    pub fn names(&self) -> Vec<String> {
        self.all.iter().map(|(name, _)| name.clone()).collect()
    }

    /// The feeds with these names, checked against the mission. Problems have the path `feed`.
    pub fn choose(&self, names: &[String], plan: &Plan) -> Result<NamedFeeds, Error> {
        let (mut chosen, mut messages) = (NamedFeeds::new(), Vec::new());
        // A list longer than the number of feeds must hold a mistake, so stopping there bounds the
        // size of the error.
        for name in names.iter().take(self.all.len() + 1) {
            let quoted = Value::Text(name.clone());
            match self.all.iter().find(|(known, _)| known == name) {
                None if self.all.is_empty() => messages.push(format!(
                    "{quoted} is not a feed of this server, which has none; add [feeds.NAME] to its config"
                )),
                None => messages.push(format!(
                    "{quoted} is not a feed of this server; it has {}",
                    self.names().join(", ")
                )),
                Some(_) if chosen.iter().any(|(taken, _)| taken == name) => {
                    messages.push(format!("{quoted} is given twice; keep one"));
                }
                Some(feed) => {
                    let mismatches = feed.1.check(plan).err().map(|it| it.to_string()).unwrap_or_default();
                    messages.extend(mismatches.lines().map(|mismatch| format!("feeds.{name}.{mismatch}")));
                    chosen.push(feed.clone());
                }
            }
        }
        let problem = |message| Problem { path: "feed".into(), message };
        let problems: Vec<Problem> = messages.into_iter().map(problem).collect();
        if problems.is_empty() { Ok(chosen) } else { Err(Error::Invalid(problems)) }
    }

    fn read(&self, name: &str, field: &Field<'_>) -> Option<Settings> {
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_') {
            return field.fail("needs a name of letters, digits, - and _");
        }
        // The reader's own message would quote the value, which may be an address with a password.
        if !matches!(field.value(), Value::Object(_)) {
            return field.fail("must be a table: write [feeds.NAME], and to = \"…\" under it");
        }
        for (key, instead) in SIMULATION_OPTIONS {
            if let Some(value) = field.value().member(key) {
                return field
                    .child(key, value)
                    .fail(format_args!("belongs to the simulation; {instead}"));
            }
        }
        Settings::read(&field.object(KEYS)?, &self.folder)
    }
}

impl Setting for FeedSettings {
    fn update(&mut self, field: &Field<'_>) {
        let Value::Object(tables) = field.value() else {
            return field.refuse("must be tables with names, such as [feeds.platform]");
        };
        for (name, table) in tables {
            let settings = self.read(name, &field.child(name, table));
            self.all.extend(settings.map(|settings| (name.clone(), settings)));
        }
    }

    fn to_config(&self) -> Json {
        self.all.iter().map(|(name, feed)| (name, json!({"to": feed.destination()}))).collect()
    }
}
