//! Reads the mission that the arguments name, and words its mistakes in the command line's terms.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use swarmtrack_mission::input::{self, Error, Syntax};
use swarmtrack_mission::{Defaults, Plan, overlay};
use swarmtrack_run::{Pairs, read_plan};

use crate::arguments::{Source, is_standard_stream};
use crate::failure::Failure;

/// Far above any mission. It stops a wrong file, or an endless one, from filling the memory.
const MAX_MISSION_BYTES: u64 = 256 << 20;

impl Source {
    /// The inner error is about the mission's contents, and may be joined with others.
    pub fn plan(&self) -> Result<Result<Plan, Error>, Failure> {
        self.plan_by(read_plan)
    }

    /// The same for a run against the clock, which is endless without a duration.
    pub fn endless_plan(&self) -> Result<Result<Plan, Error>, Failure> {
        self.plan_by(|tree, flags| {
            Plan::new(&overlay(tree, flags)?, Defaults::endless(SystemTime::now()))
        })
    }

    fn plan_by(
        &self,
        read_plan: fn(Option<input::Value>, Pairs) -> Result<Plan, Error>,
    ) -> Result<Result<Plan, Error>, Failure> {
        let flags = self.pairs();
        let Some(path) = &self.mission else {
            if !flags.iter().any(|(name, _)| name == "lat" || name == "lon") {
                return Err(Failure::bad_input(
                    "say where to fly: give a mission file, - for standard input, or --lat and --lon",
                ));
            }
            return Ok(read_plan(None, flags));
        };
        Ok(self.tree(path)?.and_then(|tree| read_plan(Some(tree), flags)))
    }

    /// The mission's file, parsed, with the files that it names in their places.
    pub fn tree(&self, path: &Path) -> Result<Result<input::Value, Error>, Failure> {
        let bytes = read(path)
            .map_err(|error| Failure::bad_input(format!("cannot read {}: {error}", self.name())))?;
        let tree = input::parse(&bytes, Syntax::of_path(path)).map_err(Error::from);
        Ok(tree.and_then(|tree| swarmtrack_files::inline(tree, path.parent().unwrap_or(path))))
    }

    /// A field that came from a flag, be it one of the mission's or of `other_flags`, is called by that flag.
    pub fn refusal(&self, error: Error, other_flags: &[(String, String)]) -> Failure {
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

    fn name(&self) -> String {
        let file = self.mission.as_deref().filter(|path| !is_standard_stream(path));
        file.map_or("standard input".into(), |path| path.display().to_string())
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let input: Box<dyn Read> =
        if is_standard_stream(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    if input.take(MAX_MISSION_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_MISSION_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_MISSION_BYTES >> 20)));
    }
    Ok(bytes)
}
