//! `swarmtrack generate`

use std::error::Error as _;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Once;

use swarmtrack_output::Format;

use crate::{ErrorKind, EventFilter};

use crate::cli::arguments::{Generate, Source, given, is_standard_stream};
use crate::cli::destination::Destination;
use crate::cli::extension;
use crate::cli::failure::{Failure, say};
use crate::cli::progress::Bar;

pub fn run(arguments: &Generate) -> Result<(), Failure> {
    let source = &arguments.source;
    let tracks = Target::named("-o", arguments.output.as_deref(), source)?;
    let events = arguments.events.as_deref();
    let key = events.map(|path| Target::named("--events", Some(path), source)).transpose()?;

    let sector = given([("sector", &arguments.sector)]);
    let flags =
        [arguments.options.pairs(), given([("kinds", &arguments.kinds)]), sector.clone()].concat();
    let options = arguments.options.read(tracks.file);
    let filter = arguments.kinds.as_deref().map_or(Ok(EventFilter::all()), EventFilter::parse);
    let (mission, options, filter) = match (source.load(&sector)?, options, filter) {
        (Ok(mission), Ok(options), Ok(filter)) => (mission, options, filter),
        (mission, options, filter) => {
            let errors = [mission.err(), options.err(), filter.err()];
            return Err(source.failure(errors.into_iter().flatten(), &flags));
        }
    };

    let format = options.0.format;
    if format == Format::Parquet && tracks.file.is_none() && io::stdout().is_terminal() {
        return Err(Failure::bad_input("Parquet is not text: name a file with -o, or redirect it"));
    }
    let mut tracks_out = tracks.open()?;
    let mut key_out = key.as_ref().map(Target::open).transpose()?;
    if key_out.as_ref().is_some_and(|key_out| key_out.collides_with(&tracks_out)) {
        return Err(Failure::bad_input(format!(
            "the tracks and --events would both go to {}: name another file for one",
            tracks.name
        )));
    }

    // A bar would be torn apart by output on the same terminal.
    let uses_stdout = key.iter().chain([&tracks]).any(|target| target.file.is_none());
    let mut bar = Bar::new(!uses_stdout || !io::stdout().is_terminal());
    // The first progress shows that the flocks found room, so a refused mission prints only errors.
    let first_progress = Once::new();
    let mut export = mission.export(&options).on_progress(|progress| {
        first_progress.call_once(|| {
            warn(mission.warnings());
            warn(mission.size_warning(&options).as_slice());
            warn(tracks.file.and_then(|it| extension::of_tracks(it, format)).as_slice());
            warn(key.as_ref().and_then(|it| extension::of_key(it.file?)).as_slice());
        });
        bar.show(progress.ticks_flown, progress.tick_count);
    });
    if let Some((key, key_out)) = key.as_ref().zip(key_out.as_mut()) {
        export = export.answer_key(NamedWriter(&key.name, key_out.writer()), filter);
    }
    let written = export.write(NamedWriter(&tracks.name, tracks_out.writer()));
    drop(bar);
    let summary =
        written.map_err(|error| match error.source().and_then(|it| it.downcast_ref()) {
            Some(cause) => NamedWriter::failure(cause),
            None if error.kind() == ErrorKind::Invalid => source.failure([error], &flags),
            None => Failure::Failed(error.to_string()),
        })?;
    warn(&summary.warnings[mission.warnings().len()..]);
    for (target, out) in [(&tracks, tracks_out)].into_iter().chain(key.as_ref().zip(key_out)) {
        out.commit().map_err(|error| Failure::writing(&target.name, &error))?;
    }
    Ok(())
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| say("warning", warning));
}

/// Puts a file's name in its errors, since one flight writes two files.
struct NamedWriter<'a>(&'a str, &'a mut (dyn Write + Send));

impl NamedWriter<'_> {
    fn name_in(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.0))
    }

    fn failure(error: &io::Error) -> Failure {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Failure::Failed(error.to_string()),
        }
    }
}

impl Write for NamedWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write(bytes).map_err(|error| self.name_in(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush().map_err(|error| self.name_in(error))
    }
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

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file()
        && fs::canonicalize(one)
            .is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}
