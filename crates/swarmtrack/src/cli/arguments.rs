//! The command line's grammar and help. Values that HTTP takes too stay text here, so that one
//! reader judges both.

use std::path::{Path, PathBuf};

use crate::Options;
use clap::{Args, Parser, Subcommand, value_parser};
use swarmtrack_output::{Field, Format};

const EXAMPLES: &str = "\
Examples:
  swarmtrack generate --lat 1.3521 --lon 103.8198 -o tracks.geojson
  swarmtrack check mission.yaml
  swarmtrack feed mission.yaml --to http://localhost:9000/ingest
  swarmtrack score key.json --alerts alerts.csv
  swarmtrack serve

Exit status: 0, 1 for a failure while running, 2 for bad input, 3 for a failed score.";

const GENERATE_EXAMPLES: &str = "\
Examples:
  swarmtrack generate --lat 1.3521 --lon 103.8198 -o tracks.geojson
  swarmtrack generate --lat -33.86 --lon 151.21 --drones 200 --duration-s 600 --tolerance-m 2
  swarmtrack generate mission.yaml --seed 7 -o tracks.ndjson
  swarmtrack generate mission.yaml --per flock --max-waypoints 20 -o waypoints.csv
  swarmtrack generate mission.yaml -o reports.csv --events key.json
  swarmtrack generate - --format ndjson --geometry points < mission.json";

const CHECK_EXAMPLES: &str = "\
Examples:
  swarmtrack check mission.yaml
  swarmtrack check mission.yaml --format csv --max-waypoints 20 | jq .cost.bytes
  swarmtrack check --lat 1.3521 --lon 103.8198 | jq .mission > mission.json";

const SERVE_EXAMPLES: &str = r#"Examples:
  swarmtrack serve
  curl localhost:8080/v1/tracks -d '{"origin": {"lat": 1.3521, "lon": 103.8198}}'
  swarmtrack serve --config swarmtrack.toml --mission mission.yaml --feed platform
  SWARMTRACK_TOKEN=$(cat token.txt) swarmtrack serve --listen 0.0.0.0:8080

Settings come from flags, then SWARMTRACK_* variables, then the config file."#;

const HEALTH_EXAMPLES: &str = "\
Examples:
  swarmtrack health
  swarmtrack health --config swarmtrack.toml";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  source <(swarmtrack completions bash)
  swarmtrack completions fish > ~/.config/fish/completions/swarmtrack.fish";

/// Flyable, repeatable drone swarm tracks as GeoJSON: test traffic for drone-fleet platforms
#[derive(Debug, Parser)]
#[command(name = "swarmtrack", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to compute on, or 0 for one per core; the output is the same for any number [default: 0]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(0..=1024), allow_negative_numbers = true)]
    pub threads: Option<u16>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Fly a mission and write its tracks, with no server
    #[command(after_help = GENERATE_EXAMPLES, allow_negative_numbers = true, arg_required_else_help = true)]
    Generate(Box<Generate>),
    /// Print the resolved mission, its warnings and its cost, without flying it
    #[command(after_help = CHECK_EXAMPLES, allow_negative_numbers = true, arg_required_else_help = true)]
    Check(Box<Check>),
    /// Fly a mission against the clock and push its reports to a platform
    #[command(after_help = crate::cli::feed::EXAMPLES, allow_negative_numbers = true, arg_required_else_help = true)]
    Feed(Box<crate::cli::feed::Arguments>),
    /// Grade a platform's alerts and stored tracks against an answer key
    #[command(after_help = crate::cli::score::EXAMPLES, allow_negative_numbers = true, arg_required_else_help = true)]
    Score(Box<crate::cli::score::Arguments>),
    /// Answer HTTP requests for tracks
    #[command(after_help = SERVE_EXAMPLES)]
    Serve(Serve),
    /// Fly the sectors of jobs from a NATS queue
    #[command(after_help = crate::cli::worker::EXAMPLES)]
    Worker(crate::cli::worker::Arguments),
    /// Exit with 0 if the server that these settings describe is ready, else with 1
    #[command(after_help = HEALTH_EXAMPLES)]
    Health(Address),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions {
        /// The shell to write it for
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub struct Generate {
    #[command(flatten)]
    pub source: Source,
    /// Write here instead of standard output; a file appears whole or not at all
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub options: OutputOptions,
    /// Also write the answer key here: the events that a platform should notice
    #[arg(long, value_name = "FILE", help_heading = "Answer key")]
    pub events: Option<PathBuf>,
    /// Only these kinds of event, such as zone_entered,fault [default: all]
    #[arg(long, value_name = "KIND,…", requires = "events", help_heading = "Answer key")]
    pub kinds: Option<String>,
    /// Fly only this one of the mission's sectors, from 0 [default: all, in order]
    #[arg(long, value_name = "I", help_heading = "Output")]
    pub sector: Option<String>,
}

#[derive(Debug, Args)]
pub struct Check {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub options: OutputOptions,
    /// Check only this one of the mission's sectors, from 0 [default: all]
    #[arg(long, value_name = "I", help_heading = "Output")]
    pub sector: Option<String>,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Mission (each flag overrides the file)")]
pub struct Source {
    /// A JSON or YAML file, or - for standard input; or give --lat and --lon
    #[arg(help_heading = None)]
    pub mission: Option<PathBuf>,
    /// The origin's latitude, north positive
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
    lat: Option<String>,
    /// The origin's longitude, east positive
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
    lon: Option<String>,
    /// The origin's height [default: 0]
    #[arg(long, value_name = "METERS")]
    alt_m: Option<String>,
    /// Fly one flock of this size [default: 25]
    #[arg(long, value_name = "N")]
    drones: Option<String>,
    /// Another seed gives another flight [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<String>,
    /// How long to fly [default: 120; a feed is endless]
    #[arg(long, value_name = "SECONDS")]
    duration_s: Option<String>,
    /// Positions per drone per second, 0.01 to 50 [default: 1]
    #[arg(long, value_name = "HZ")]
    sample_hz: Option<String>,
    /// The first position's time, such as 2027-01-01T00:00:00Z [default: now]
    #[arg(long, value_name = "TIME")]
    start_time: Option<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    #[arg(long, help = format_help())]
    format: Option<String>,
    /// lines (a track per drone) or points (a Feature per position) [default: lines]
    #[arg(long)]
    geometry: Option<String>,
    /// In geojsonseq and ndjson, send lines in windows this long [default: 60]
    #[arg(long, value_name = "SECONDS")]
    window_s: Option<String>,
    /// Thin each line to waypoints that stay this close to every position
    #[arg(long, value_name = "METERS")]
    tolerance_m: Option<String>,
    /// Thin each line to at most this many waypoints, from 2; it wins over --tolerance-m
    #[arg(long, value_name = "N")]
    max_waypoints: Option<String>,
    /// drone, or flock for one line or point at each flock's center [default: drone]
    #[arg(long)]
    per: Option<String>,
    /// Write only these flocks; all of them still fly
    #[arg(long, value_name = "NAME,…")]
    flock: Vec<String>,
    /// datetimes (OGC), coordTimes (Leaflet) or kepler [default: datetimes]
    #[arg(long)]
    times: Option<String>,
    /// Heights above the ellipsoid, msl or origin [default: ellipsoid]
    #[arg(long)]
    altitude: Option<String>,
    /// Decimals of a degree, 5 to 9; heights get five fewer [default: 7]
    #[arg(long, value_name = "N")]
    decimals: Option<String>,
    #[arg(long, value_name = "NAME,…", help = fields_help())]
    fields: Option<String>,
    /// Write GeoJSON or CSV in another system, such as EPSG:3414 [default: WGS 84]
    #[arg(long, value_name = "EPSG:CODE")]
    crs: Option<String>,
    /// Write points without the mission's faults
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    truth: Option<String>,
}

#[derive(Debug, Args)]
pub struct Address {
    /// The server's address and port; port 0 takes a free one [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDRESS:PORT")]
    pub listen: Option<String>,
    /// A TOML file of settings [variable: SWARMTRACK_CONFIG]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Serve {
    #[command(flatten)]
    pub address: Address,
    #[command(flatten)]
    pub shared: crate::cli::daemon::SharedFlags,
    /// Push that mission's reports to this feed of the config; it may repeat
    #[arg(long, value_name = "NAME", requires = "mission")]
    pub feed: Vec<String>,
    /// Serve anyone who can reach the address; beyond loopback, this or SWARMTRACK_TOKEN is needed
    #[arg(long)]
    pub allow_anonymous: bool,
    /// Also fly this mission, as the simulation `default`
    #[arg(long, value_name = "FILE")]
    pub mission: Option<PathBuf>,
    /// Keep simulations and jobs in this folder, so that they outlive the server
    #[arg(long, value_name = "FOLDER")]
    pub state: Option<String>,
}

impl Source {
    pub fn of_file(path: &Path) -> Self {
        Self { mission: Some(path.into()), ..Self::default() }
    }

    /// The mission's fields that were given as flags.
    pub fn pairs(&self) -> Vec<(String, String)> {
        given([
            ("lat", &self.lat),
            ("lon", &self.lon),
            ("alt_m", &self.alt_m),
            ("drones", &self.drones),
            ("seed", &self.seed),
            ("duration_s", &self.duration_s),
            ("sample_hz", &self.sample_hz),
            ("start_time", &self.start_time),
        ])
    }
}

impl OutputOptions {
    /// Reads them. Without `--format`, the extension of `file` decides.
    pub fn read(&self, file: Option<&Path>) -> Result<Options, crate::Error> {
        let builder = Options::builder().format_for_path(file.unwrap_or(Path::new("")));
        self.pairs().iter().fold(builder, |all, (name, value)| all.set(name, value)).build()
    }

    /// The options that were given, by their names in a query.
    pub fn pairs(&self) -> Vec<(String, String)> {
        given([
            ("format", &self.format),
            ("geometry", &self.geometry),
            ("window_s", &self.window_s),
            ("tolerance_m", &self.tolerance_m),
            ("max_waypoints", &self.max_waypoints),
            ("per", &self.per),
            ("flock", &(!self.flock.is_empty()).then(|| self.flock.join(","))),
            ("times", &self.times),
            ("altitude", &self.altitude),
            ("decimals", &self.decimals),
            ("fields", &self.fields),
            ("crs", &self.crs),
            ("truth", &self.truth),
        ])
    }
}

fn format_help() -> String {
    format!("One of {} [default: by FILE's extension, else geojson]", keywords(Format::KEYWORDS))
}

pub fn fields_help() -> String {
    format!("Add any of {}", keywords(Field::KEYWORDS))
}

pub fn keywords<T>(table: &[(&str, T)]) -> String {
    Vec::from_iter(table.iter().map(|(keyword, _)| *keyword)).join(", ")
}

/// The flags that have a value, as names and values.
pub fn given<const N: usize>(flags: [(&str, &Option<String>); N]) -> Vec<(String, String)> {
    flags.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value.clone()?))).collect()
}

/// Whether a path is `-`, which stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}
