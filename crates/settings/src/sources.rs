//! Merges the config file, the variables and the flags, and names the source of each mistake.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use swarmtrack_input::{Error, Problem, Reading, Value, read};

use super::variables::{VariableRole, role_of};
use super::{Setting, Settings, toml};

/// Far above any config file. It stops a wrong file, or an endless one, from filling the memory.
const MAX_CONFIG_BYTES: u64 = 1 << 20;

/// Where settings come from, the strongest first.
#[derive(Default)]
pub struct Sources {
    /// The flags that were given, each as a setting's key and its value.
    pub flags: Vec<(String, String)>,
    /// The whole environment.
    pub variables: Vec<(OsString, OsString)>,
    /// The config file. Without one, `SWARMTRACK_CONFIG` may name it.
    pub config: Option<PathBuf>,
}

impl Sources {
    /// Reads the settings. The error has a message for every mistake, even in a value that a
    /// stronger source overrides.
    pub fn read(self) -> Result<Reading<Settings>, Vec<String>> {
        let (mut errors, mut warnings) = (Vec::new(), Vec::new());
        let mut config = self.config;
        let mut overrides = Vec::new();
        let mut named = BTreeMap::new();
        // An empty variable counts as unset, since deployment templates leave unused ones empty.
        for (name, value) in self.variables.iter().filter(|(_, value)| !value.is_empty()) {
            let (name, text) = (name.to_string_lossy().into_owned(), value.to_string_lossy());
            match role_of(&name, &text) {
                VariableRole::Setting(path) => match named.insert(path.clone(), name.clone()) {
                    Some(other) => errors.push(format!("{name}: {other} sets the same; keep one")),
                    None => overrides.push((name, tree(&path, &text))),
                },
                VariableRole::ConfigFile => config = config.or_else(|| Some(value.into())),
                VariableRole::Invalid(message) => errors.push(format!("{name}: {message}")),
                VariableRole::Unknown(hint) => {
                    warnings.push(format!("{name} is not a setting, and has no effect; {hint}"));
                }
                VariableRole::Unrelated => {}
            }
        }
        for (key, text) in self.flags {
            overrides.push((format!("--{}", key.replace('_', "-")), tree(&[key], &text)));
        }

        let mut settings = Settings::default();
        if let Some(path) = config {
            let with_path = |message| format!("{}: {message}", path.display());
            match settings.apply_file(&path) {
                Ok(file_warnings) => warnings.extend(file_warnings.into_iter().map(with_path)),
                Err(mistakes) => errors.extend(mistakes.into_iter().map(with_path)),
            }
        }
        for (source, tree) in overrides {
            match settings.apply(&tree) {
                Ok(more) => warnings.extend(more),
                Err(all) => errors.extend(all.iter().map(|it| format!("{source}: {}", it.message))),
            }
        }
        if errors.is_empty() { Ok(Reading { value: settings, warnings }) } else { Err(errors) }
    }
}

impl Settings {
    /// Applies the values in `tree`. Returns its warnings, or else its problems.
    pub(super) fn apply(&mut self, tree: &Value) -> Result<Vec<String>, Vec<Problem>> {
        let reading = read(tree, |root| {
            self.update(&root);
            Some(())
        });
        let Err(Error::Invalid(mut problems)) = reading else {
            return Ok(reading.map(|it| it.warnings).unwrap_or_default());
        };
        // The reader's message for a repeated key quotes both values, which may be secrets.
        for problem in &mut problems {
            let is_secret = ["token", "to", "header", "nats", "store"]
                .contains(&problem.path.rsplit('.').next().unwrap_or_default());
            if is_secret && problem.message.contains("duplicate") {
                problem.message = "is a duplicate key; keep one".into();
            }
        }
        Err(problems)
    }

    fn apply_file(&mut self, path: &Path) -> Result<Vec<String>, Vec<String>> {
        self.feeds.folder = path.parent().unwrap_or(path).into();
        match read_file(path).map(|bytes| toml::parse(&bytes)) {
            Ok(Ok(tree)) => {
                let applied = self.apply(&tree);
                self.state = self.state.take().map(|state| self.feeds.folder.join(state));
                applied.map_err(|all| all.iter().map(Problem::to_string).collect())
            }
            Ok(Err(error)) => Err(vec![error.to_string()]),
            Err(error) => Err(vec![format!("cannot read the config file: {error}")]),
        }
    }
}

fn tree(path: &[String], text: &str) -> Value {
    let wrap = |inner, key: &String| Value::Object(vec![(key.clone(), inner)]);
    path.iter().rev().fold(Value::Text(text.into()), wrap)
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_CONFIG_BYTES + 1).read_to_end(&mut bytes)? as u64
        > MAX_CONFIG_BYTES
    {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_CONFIG_BYTES >> 20)));
    }
    Ok(bytes)
}
