//! `swarmtrack generate`

use std::fs;
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::path::Path;

use swarmtrack_mission::input::Value;
use swarmtrack_output::Format;
use swarmtrack_run::{Pairs, Run, WriteError, both, check_reach, read_options};

use crate::arguments::{Generate, is_standard_stream};
use crate::destination::Destination;
use crate::failure::{Failure, say};
use crate::progress::Bar;

pub fn run(arguments: &Generate) -> Result<(), Failure> {
    let source = &arguments.source;
    let file = arguments.output.as_deref().filter(|path| !is_standard_stream(path));
    let name = file.map_or("standard output".into(), |path| path.display().to_string());
    if file
        .zip(source.mission.as_deref())
        .is_some_and(|(file, mission)| is_same_file(file, mission))
    {
        return Err(Failure::bad_input(format!(
            "-o {name} would overwrite the mission: name another file"
        )));
    }

    let flags = arguments.options.pairs();
    let options =
        read_options(&Value::from_pairs(with_format_of(file, flags.clone())), Format::GeoJson);
    let (plan, options) =
        both(source.plan()?, options).map_err(|error| source.refusal(error, &flags))?;
    check_reach(&plan, &options).map_err(|error| source.refusal(error, &flags))?;
    let run =
        Run::start_for(plan, &options.fields).map_err(|error| source.refusal(error, &flags))?;
    let mut destination = Destination::open(file)
        .map_err(|error| Failure::bad_input(format!("cannot write {name}: {error}")))?;
    run.plan().warnings.iter().for_each(|warning| say("warning", warning));
    let said = run.plan().warnings.len();

    // A bar would be torn apart by tracks on the same terminal.
    let mut bar = Bar::new(file.is_some() || !io::stdout().is_terminal());
    let written = run.write(&options, destination.writer(), |progress| {
        bar.show(progress);
        ControlFlow::Continue(())
    });
    drop(bar);
    let summary = written.map_err(|error| match error {
        WriteError::Output(swarmtrack_output::Error::Write(error)) => {
            Failure::writing(&name, &error)
        }
        other => Failure::Failed(other.to_string()),
    })?;
    summary.warnings[said..].iter().for_each(|warning| say("warning", warning));
    destination.commit().map_err(|error| Failure::writing(&name, &error))
}

/// Adds the format that the file's extension names, unless a flag names one.
fn with_format_of(file: Option<&Path>, mut flags: Pairs) -> Pairs {
    let extension =
        file.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let named = Format::KEYWORDS
        .iter()
        .find(|(_, format)| format.extensions().contains(&extension.as_str()));
    if let Some(&(format, _)) = named
        && !flags.iter().any(|(name, _)| name == "format")
    {
        flags.push(("format".into(), format.into()));
    }
    flags
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file()
        && fs::canonicalize(one)
            .is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}
