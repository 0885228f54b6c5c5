//! `swarmtrack score`

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::Args;
use swarmtrack_input::{Error, Value};
use swarmtrack_run::{Progress, both};
use swarmtrack_score::{GradeError, Grader, Key, ReportFormat, Score, Settings};

use crate::cli::arguments::{given, is_standard_stream};
use crate::cli::destination::Destination;
use crate::cli::failure::{Failure, say};
use crate::cli::generate::is_same_file;
use crate::cli::progress::Bar;

pub const EXAMPLES: &str = "\
Examples:
  swarmtrack score key.json --alerts alerts.csv --report score.html --report junit.xml
  swarmtrack score key.json --alerts log.ndjson --columns drone=uav_id,time=ts --kind-names ENTER=zone_entered
  swarmtrack score key.json --tracks positions.csv --gate-m 5

Exit status: 0 if the platform passes, 3 if it does not, 2 for bad input.";

#[derive(Debug, Args)]
pub struct Arguments {
    /// The answer key, from --events or a simulation's /key; or - for standard input
    key: PathBuf,
    /// The platform's alerts as CSV, JSON or NDJSON: kind, time or t_s, drone, and other_drone, zone or name
    #[arg(long, value_name = "FILE", required_unless_present = "tracks", help_heading = "Input")]
    alerts: Option<PathBuf>,
    /// Its stored positions, likewise: time or t_s, drone, lat, lon, and perhaps alt_m
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    tracks: Option<PathBuf>,
    /// The platform's names for those columns, such as drone=uav_id,time=ts
    #[arg(long, value_name = "OURS=YOURS,…", help_heading = "Input")]
    columns: Vec<String>,
    /// The platform's words for kinds of event, such as ENTER=zone_entered
    #[arg(long, value_name = "YOURS=KIND,…", help_heading = "Input")]
    kind_names: Vec<String>,
    /// What `time` is by: mission or wall [default: the one that fits]
    #[arg(long, help_heading = "Input")]
    clock: Option<String>,
    /// Grade only these kinds [default: zone_entered, proximity_started, and those in the alerts]
    #[arg(long, value_name = "KIND,…", help_heading = "Grading")]
    kinds: Option<String>,
    /// An alert may come this long before its episode starts [default: 1]
    #[arg(long, value_name = "SECONDS", help_heading = "Grading")]
    early_s: Option<String>,
    /// An alert must come this soon after the first report that shows its episode [default: 5]
    #[arg(long, value_name = "SECONDS", help_heading = "Grading")]
    within_s: Option<String>,
    /// To pass, each kind needs this share of detected among detected and missed [default: 1]
    #[arg(long, value_name = "SHARE", help_heading = "Grading")]
    min_recall: Option<String>,
    /// To pass, each kind needs this share of detected among detected and false [default: 1]
    #[arg(long, value_name = "SHARE", help_heading = "Grading")]
    min_precision: Option<String>,
    /// A stored position matches a drone within this distance [default: 10]
    #[arg(long, value_name = "METERS", help_heading = "Grading")]
    gate_m: Option<String>,
    /// Also write a report: .html, .xml (JUnit), .json or .txt; it may repeat
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    report: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let reports = arguments.open_reports()?;
    let score = arguments.grade()?;
    for (path, format, mut destination) in reports {
        let written = destination.writer().write_all(format.write(&score).as_bytes());
        written
            .and_then(|()| destination.commit())
            .map_err(|it| Failure::writing(path.display(), &it))?;
    }
    let printed = io::stdout().write_all(ReportFormat::Json.write(&score).as_bytes());
    match printed.map_err(|error| Failure::writing("standard output", &error)) {
        // A reader that has seen enough must not turn a failed grade into a success.
        Ok(()) | Err(Failure::ClosedPipe) => {}
        Err(failure) => return Err(failure),
    }
    score.warnings.iter().for_each(|warning| say("warning", warning));
    if io::stderr().is_terminal() {
        let _ = write!(io::stderr(), "\n{}", ReportFormat::Text.write(&score));
    } else {
        score.failures().for_each(|failure| say("failed", failure));
    }
    if score.passed { Ok(()) } else { Err(Failure::NotPassed) }
}

impl Arguments {
    /// Each input that was given, by its name in the grader's errors.
    fn inputs(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let all = [
            ("key", Some(&self.key)),
            ("alerts", self.alerts.as_ref()),
            ("tracks", self.tracks.as_ref()),
        ];
        all.into_iter().filter_map(|(name, path)| Some((name, path?.as_path())))
    }

    fn settings(&self) -> Result<Settings, Error> {
        let joined = |lists: &[String]| (!lists.is_empty()).then(|| lists.join(","));
        Settings::read(&Value::from_pairs(given([
            ("columns", &joined(&self.columns)),
            ("kind_names", &joined(&self.kind_names)),
            ("kinds", &self.kinds),
            ("clock", &self.clock),
            ("early_s", &self.early_s),
            ("within_s", &self.within_s),
            ("min_recall", &self.min_recall),
            ("min_precision", &self.min_precision),
            ("gate_m", &self.gate_m),
        ])))
    }

    fn grade(&self) -> Result<Score, Failure> {
        if self.inputs().filter(|(_, path)| is_standard_stream(path)).count() > 1 {
            return Err(Failure::bad_input("only one of the key, --alerts and --tracks can be -"));
        }
        let refusal = |error| self.refusal(error);
        let (key, settings) =
            both(Key::read(open(&self.key)?), self.settings()).map_err(refusal)?;
        let mut grader = Grader::new(key, settings).map_err(refusal)?;
        let [alerts, tracks] =
            [&self.alerts, &self.tracks].map(|it| it.as_deref().map(open).transpose());
        let (alerts, tracks) = (alerts?, tracks?);
        let alerts = alerts.map_or(Ok(()), |mut file| grader.read_alerts(&mut file));
        let tracks = tracks.map_or(Ok(()), |mut file| grader.read_tracks(&mut file));
        both(alerts, tracks).map_err(refusal)?;
        let mut bar = Bar::new(true);
        let watch = |Progress { ticks_flown, tick_count }| {
            bar.show(ticks_flown, tick_count);
            ControlFlow::Continue(())
        };
        grader.grade(watch).map_err(|error| match error {
            GradeError::Refused(error) => refusal(error),
            GradeError::Canceled => Failure::Failed(error.to_string()),
        })
    }

    /// Calls each input by its file, and each setting by its flag.
    fn refusal(&self, error: Error) -> Failure {
        let Error::Invalid(problems) = error else { return Failure::bad_input(error.to_string()) };
        let word = |problem: swarmtrack_input::Problem| {
            let name = match self.inputs().find(|(name, _)| *name == problem.path) {
                Some((_, path)) if is_standard_stream(path) => "standard input".into(),
                Some((_, path)) => path.display().to_string(),
                None => format!("--{}", problem.path.replace('_', "-")),
            };
            format!("{name}: {}", problem.message)
        };
        Failure::BadInput(problems.into_iter().map(word).collect())
    }

    /// They are opened first, so that a wrong name does not cost a whole flight.
    fn open_reports(&self) -> Result<Vec<(&Path, ReportFormat, Destination)>, Failure> {
        let reports = self.report.iter().map(|path| {
            let refuse =
                |why: &str| Failure::bad_input(format!("--report {}: {why}", path.display()));
            let format = path.extension().and_then(|it| ReportFormat::of_extension(it.to_str()?));
            let format = format.ok_or_else(|| refuse("must end in .html, .xml, .json or .txt"))?;
            if let Some((name, _)) = self.inputs().find(|(_, input)| is_same_file(path, input)) {
                return Err(refuse(&format!("would overwrite the {name}; name another file")));
            }
            let opened = Destination::open(Some(path));
            Ok((
                path.as_path(),
                format,
                opened.map_err(|it| refuse(&format!("cannot be written: {it}")))?,
            ))
        });
        reports.collect()
    }
}

fn open(path: &Path) -> Result<Box<dyn Read>, Failure> {
    if is_standard_stream(path) {
        return Ok(Box::new(io::stdin()));
    }
    match File::open(path) {
        Ok(file) => Ok(Box::new(file)),
        Err(error) => Err(Failure::bad_input(format!("cannot read {}: {error}", path.display()))),
    }
}
