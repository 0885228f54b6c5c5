//! Words what the mission's reader says about a file's contents in the terms of that file.

use std::collections::HashMap;

use swarmtrack_input::{Error, Problem};
use swarmtrack_mission::Plan;

use crate::contents::Source;

/// The files that have been put into a mission.
#[derive(Debug, Default)]
pub struct Sources {
    /// By the path of the field that each stands for, such as `zones[0].area`.
    files: HashMap<String, InlinedFile>,
    warnings: Vec<String>,
}

#[derive(Debug)]
struct InlinedFile {
    name: String,
    items: Vec<Source>,
}

impl Sources {
    pub(crate) fn add(
        &mut self,
        path: &str,
        name: String,
        items: Vec<Source>,
        warnings: &[String],
    ) {
        // The reader's paths have each field's standard spelling.
        let path = path.replace(' ', "").to_ascii_lowercase();
        self.warnings.extend(warnings.iter().map(|it| format!("{path}.file: {name}: {it}")));
        self.files.insert(path, InlinedFile { name, items });
    }

    /// The outcome of planning the mission, with the files' own warnings, and with their names and
    /// lines in place of paths that the user never wrote.
    pub fn explain(&self, planned: Result<Plan, Error>) -> Result<Plan, Error> {
        let warning = |text: String| match text.split_once(": ") {
            Some((path, message)) => {
                self.reword(path, message).map_or(text.clone(), |it| it.to_string())
            }
            None => text,
        };
        match planned {
            Ok(mut plan) => {
                let own = std::mem::take(&mut plan.warnings).into_iter().map(warning);
                plan.warnings = self.warnings.iter().cloned().chain(own).collect();
                Ok(plan)
            }
            Err(Error::Invalid(problems)) => {
                let reword = |it: Problem| match self.files.get(&it.path) {
                    Some(file) => file.problem(&it.path, &it.message),
                    None => self.reword(&it.path, &it.message).unwrap_or(it),
                };
                Err(Error::Invalid(problems.into_iter().map(reword).collect()))
            }
            Err(syntax) => Err(syntax),
        }
    }

    /// A finding about one item of a converted file.
    fn reword(&self, path: &str, message: &str) -> Option<Problem> {
        let mut splits = path.match_indices(['.', '[']).map(|(at, _)| path.split_at(at));
        let (field, file, inner) =
            splits.find_map(|(field, inner)| Some((field, self.files.get(field)?, inner)))?;
        Some(file.problem(field, &locate(&file.items, inner, message)?))
    }
}

impl InlinedFile {
    fn problem(&self, field: &str, message: &str) -> Problem {
        Problem { path: format!("{field}.file"), message: format!("{}: {message}", self.name) }
    }
}

/// Puts an item's source before a message about `path`, such as `features[2].geometry` or
/// `[2].up_m`. The first index in the path is the item's.
pub(crate) fn locate(items: &[Source], path: &str, message: &str) -> Option<String> {
    let (index, rest) = path.split_once('[')?.1.split_once(']')?;
    let source = items.get(index.parse::<usize>().ok()?)?;
    let subject = match rest.rsplit('.').next() {
        Some("up_m") => "the height ",
        Some("speed_mps") => "the speed ",
        Some("wait_s") => "the wait ",
        Some("land") => "the landing ",
        Some("radius") => "the radius ",
        Some(last) if last.starts_with("coordinates[") => "a coordinate: ",
        _ => "",
    };
    Some(source.says(format_args!("{subject}{message}")))
}
