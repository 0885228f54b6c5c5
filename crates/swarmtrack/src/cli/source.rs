//! Reads the mission that the arguments name, and words its mistakes in the command line's terms.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use crate::{ErrorKind, Loader, Mission};
use swarmtrack_files::Sources;
use swarmtrack_input::{self as input, Error, Syntax};
use swarmtrack_mission::{Defaults, Plan, overlay};
use swarmtrack_run::read_mission_bytes;

use crate::cli::arguments::{Source, is_standard_stream};
use crate::cli::failure::Failure;

type Flags = [(String, String)];

impl Source {
    /// Reads the mission under its flags and `more_flags`. The inner error can be reported together
    /// with those of other arguments, by [`Self::failure`].
    pub fn load(&self, more_flags: &Flags) -> Result<Result<Mission, crate::Error>, Failure> {
        let flags = [&self.pairs(), more_flags].concat();
        let loader = flags.iter().fold(Loader::new(), |all, (name, value)| all.set(name, value));
        Ok(match self.path()? {
            None => loader.parse("{}"),
            Some(path) if is_standard_stream(path) => loader.folder("").parse(self.read(path)?),
            Some(path) => loader.load(path),
        })
    }

    /// Lists the library's refusals. An error that names no field, such as one of syntax, stands alone.
    pub fn failure(
        &self,
        errors: impl IntoIterator<Item = crate::Error>,
        other_flags: &Flags,
    ) -> Failure {
        let mut problems = Vec::new();
        for error in errors {
            match error.kind() {
                ErrorKind::Invalid => problems.extend(error.problems().iter().map(|problem| {
                    input::Problem { path: problem.path.clone(), message: problem.message.clone() }
                })),
                ErrorKind::Syntax => {
                    return Failure::bad_input(format!("{}: {error}", self.name()));
                }
                _ => return Failure::bad_input(error.to_string()),
            }
        }
        self.refusal(Error::Invalid(problems), other_flags)
    }

    /// The plan of a run against the clock, which is endless without a duration.
    pub fn endless_plan(&self) -> Result<Result<Plan, Error>, Failure> {
        let tree = self.path()?.map(|path| self.tree(path)).transpose()?;
        Ok(tree.transpose().and_then(|inlined| {
            let (tree, files) = inlined.unzip();
            let plan =
                Plan::new(&overlay(tree, self.pairs())?, Defaults::endless(SystemTime::now()));
            files.unwrap_or_default().explain(plan)
        }))
    }

    /// The mission's file, parsed, with the files that it names in their places.
    pub fn tree(&self, path: &Path) -> Result<Result<(input::Value, Sources), Error>, Failure> {
        let tree = input::parse(&self.read(path)?, Syntax::of_path(path)).map_err(Error::from);
        Ok(tree.and_then(|tree| swarmtrack_files::inline(tree, path.parent().unwrap_or(path))))
    }

    /// Words each problem. A field that came from a flag, one of the mission's or of
    /// `other_flags`, is called by that flag.
    pub fn refusal(&self, error: Error, other_flags: &Flags) -> Failure {
        let problems = match error {
            Error::Syntax(error) => return Failure::bad_input(format!("{}: {error}", self.name())),
            Error::Invalid(problems) => problems,
        };
        let flags = [self.pairs().as_slice(), other_flags].concat();
        let word = |problem: input::Problem| {
            let field = problem.path.strip_prefix("origin.").unwrap_or(&problem.path);
            if flags.iter().any(|(name, _)| name == field) {
                format!("--{}: {}", field.replace('_', "-"), problem.message)
            } else {
                problem.to_string()
            }
        };
        Failure::BadInput(problems.into_iter().map(word).collect())
    }

    /// The mission's file, or `None` if the flags alone give the mission.
    fn path(&self) -> Result<Option<&Path>, Failure> {
        let has_origin = self.pairs().iter().any(|(name, _)| name == "lat" || name == "lon");
        if self.mission.is_none() && !has_origin {
            return Err(Failure::bad_input(
                "say where to fly: give a mission file, - for standard input, or --lat and --lon",
            ));
        }
        Ok(self.mission.as_deref())
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, Failure> {
        let bytes = if is_standard_stream(path) {
            read_mission_bytes(io::stdin())
        } else {
            File::open(path).and_then(read_mission_bytes)
        };
        bytes.map_err(|error| Failure::bad_input(format!("cannot read {}: {error}", self.name())))
    }

    fn name(&self) -> String {
        let file = self.mission.as_deref().filter(|path| !is_standard_stream(path));
        file.map_or("standard input".into(), |path| path.display().to_string())
    }
}
