//! From text or a file to a mission.

use std::fs::File;
use std::path::{Path, PathBuf};

use swarmtrack_input::{self as input, Syntax};
use swarmtrack_mission::{OVERRIDES, is_override};
use swarmtrack_run::{Pairs, SectorChoice, read_mission_bytes, read_plan};

use crate::{CancelToken, Error, Mission};

/// Reads missions, with the overrides that the command line's flags give.
///
/// ```
/// let loader = swarmtrack::Loader::new().set("seed", 7).set("duration_s", 30);
/// let mission = loader.parse("{lat: 1.35, lon: 103.82, duration_s: 600}")?;
/// assert_eq!(mission.duration_s(), 30.0);
/// # Ok::<(), swarmtrack::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Loader {
    overrides: Pairs,
    folder: Option<PathBuf>,
    cancel_token: CancelToken,
}

impl Loader {
    /// A loader that overrides nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Overrides one of `lat`, `lon`, `alt_m`, `drones`, `seed`, `duration_s`, `sample_hz` and
    /// `start_time`, or chooses a `sector`. The name and the value are checked on reading.
    pub fn set(mut self, name: &str, value: impl ToString) -> Self {
        self.overrides.retain(|(other, _)| other != name);
        self.overrides.push((name.into(), value.to_string()));
        self
    }

    /// Resolves the zone and route files that a mission names from this folder. It is no sandbox:
    /// a mission may name any path, so do not set it for text from strangers.
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Lets this token stop the reading, and every flight of the missions that are read.
    pub fn cancel_token(self, cancel_token: CancelToken) -> Self {
        Self { cancel_token, ..self }
    }

    /// Reads JSON or YAML, in UTF-8 or UTF-16. Without a [`folder`](Self::folder), it opens no file.
    ///
    /// # Errors
    ///
    /// Gives the place where the text cannot be parsed, or else lists every bad field.
    pub fn parse(&self, text: impl AsRef<[u8]>) -> Result<Mission, Error> {
        self.read(text.as_ref(), None, self.folder.as_deref())
    }

    /// Reads a JSON or YAML file, and the files that it names. Their paths start from the
    /// mission's own folder, unless a [`folder`](Self::folder) is set.
    ///
    /// # Errors
    ///
    /// As for [`Self::parse`], or [`ErrorKind::Unreadable`](crate::ErrorKind::Unreadable).
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Mission, Error> {
        let path = path.as_ref();
        let bytes = File::open(path).and_then(read_mission_bytes);
        let bytes = bytes.map_err(|error| Error::unreadable(path, error))?;
        self.read(&bytes, Syntax::of_path(path), self.folder.as_deref().or(path.parent()))
    }

    fn read(
        &self,
        bytes: &[u8],
        syntax: Option<Syntax>,
        folder: Option<&Path>,
    ) -> Result<Mission, Error> {
        let mut overrides = self.overrides.clone();
        let sector = SectorChoice::take(&mut overrides);
        if let Some((name, _)) = overrides.iter().find(|(name, _)| !is_override(name)) {
            let names = OVERRIDES.join(", ");
            return Err(Error::invalid(name, format!("cannot be set here; use {names} or sector")));
        }
        let plan = self.cancel_token.run(|| {
            let tree = input::parse(bytes, syntax).map_err(|error| Error::refused(error.into()))?;
            let (tree, files) = match folder {
                Some(folder) => swarmtrack_files::inline(tree, folder).map_err(Error::refused)?,
                None => (tree, Default::default()),
            };
            let plan = files.explain(read_plan(Some(tree), overrides));
            plan.and_then(|plan| sector.narrow(plan)).map_err(Error::refused)
        });
        Ok(Mission::new(plan?, self.cancel_token.clone()))
    }
}
