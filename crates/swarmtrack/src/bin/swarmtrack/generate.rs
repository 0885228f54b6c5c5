//! `swarmtrack generate`

use std::fs;
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::path::Path;

use swarmtrack_mission::input::Value;
use swarmtrack_output::Format;
use swarmtrack_run::{
    KeyWriter, Kinds, Pairs, Run, SectorChoice, WriteError, both, check_reach, read_options,
};

use crate::arguments::{Generate, Source, given, is_standard_stream};
use crate::destination::Destination;
use crate::failure::{Failure, say};
use crate::progress::Bar;

pub fn run(arguments: &Generate) -> Result<(), Failure> {
    let source = &arguments.source;
    let tracks = Target::named("-o", arguments.output.as_deref(), source)?;
    let events = arguments.events.as_deref();
    let key = events.map(|path| Target::named("--events", Some(path), source)).transpose()?;

    let (options, kinds) = (arguments.options.pairs(), given([("kinds", &arguments.kinds)]));
    let mut sector = given([("sector", &arguments.sector)]);
    let flags = [options.clone(), kinds.clone(), sector.clone()].concat();
    let plan = source.plan()?.and_then(|plan| SectorChoice::take(&mut sector).narrow(plan));
    let options = Value::from_pairs(with_format_of(tracks.file, options));
    let options = both(
        read_options(&options, Format::GeoJson),
        Kinds::from_options(&Value::from_pairs(kinds)),
    );
    let (plan, (options, kinds)) =
        both(plan, options).map_err(|error| source.refusal(error, &flags))?;
    check_reach(&plan, &options).map_err(|error| source.refusal(error, &flags))?;
    let start = if key.is_some() { Run::start_with_key } else { Run::start_for };
    let run = start(plan, &options.fields).map_err(|error| source.refusal(error, &flags))?;
    let mut destination = tracks.open()?;
    let mut key_destination = key.as_ref().map(Target::open).transpose()?;
    if key_destination.as_ref().is_some_and(|key| key.collides_with(&destination)) {
        return Err(Failure::bad_input(format!(
            "the tracks and --events would both go to {}: name another file for one",
            tracks.name
        )));
    }
    run.plan().warnings.iter().for_each(|warning| say("warning", warning));
    let said = run.plan().warnings.len();

    let key_name = key.as_ref().map_or("", |key| &key.name);
    let key_failure = |error| Failure::writing(key_name, &error);
    let key_writer = key_destination.as_mut().map(|it| KeyWriter::start(&run, kinds, it.writer()));
    let key_writer = key_writer.transpose().map_err(key_failure)?;
    // A bar would be torn apart by output on the same terminal.
    let uses_stdout = key.iter().chain([&tracks]).any(|target| target.file.is_none());
    let mut bar = Bar::new(!uses_stdout || !io::stdout().is_terminal());
    let written = run.write_both(&options, destination.writer(), key_writer, |progress| {
        bar.show(progress);
        ControlFlow::Continue(())
    });
    drop(bar);
    let summary = written.map_err(|error| match error {
        WriteError::Output(swarmtrack_output::Error::Write(error)) => {
            Failure::writing(&tracks.name, &error)
        }
        WriteError::Key(error) => key_failure(error),
        other => Failure::Failed(other.to_string()),
    })?;
    summary.warnings[said..].iter().for_each(|warning| say("warning", warning));
    destination.commit().map_err(|error| Failure::writing(&tracks.name, &error))?;
    key_destination.map_or(Ok(()), Destination::commit).map_err(key_failure)
}

/// A file to write, or else standard output.
pub struct Target<'a> {
    file: Option<&'a Path>,
    pub name: String,
}

impl<'a> Target<'a> {
    /// What a flag names, unless that is the mission itself.
    pub fn named(flag: &str, path: Option<&'a Path>, source: &Source) -> Result<Self, Failure> {
        let file = path.filter(|path| !is_standard_stream(path));
        let name = file.map_or("standard output".into(), |path| path.display().to_string());
        match file.zip(source.mission.as_deref()) {
            Some((file, mission)) if is_same_file(file, mission) => Err(Failure::bad_input(
                format!("{flag} {name} would overwrite the mission: name another file"),
            )),
            _ => Ok(Self { file, name }),
        }
    }

    pub fn open(&self) -> Result<Destination, Failure> {
        Destination::open(self.file)
            .map_err(|error| Failure::bad_input(format!("cannot write {}: {error}", self.name)))
    }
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
