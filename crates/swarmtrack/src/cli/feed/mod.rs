//! `swarmtrack feed`

mod arguments;
mod console;
mod flight;

use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

pub use arguments::{Arguments, EXAMPLES};
use swarmtrack_feed::{Feed, GiveUp, KEYS, Settings};
use swarmtrack_input as input;
use swarmtrack_live::Pace;
use swarmtrack_run::{KeyWriter, Kinds, Run, SectorChoice, both, refuse_sectors};

use self::console::Console;
use crate::cli::arguments::is_standard_stream;
use crate::cli::destination::Destination;
use crate::cli::failure::{Failure, say};
use crate::cli::generate::Target;
use crate::cli::interrupt;

/// How soon a signal or the feed's end is noticed.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// After a signal, the time for what is queued to go out.
const GRACE: Duration = Duration::from_secs(3);

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let (source, flags) = (&arguments.source, arguments.pairs());
    let events = arguments.events.as_deref();
    let key = events.map(|path| Target::named("--events", Some(path), source)).transpose()?;
    let keys = [KEYS, &["time_scale", "sector", "kinds"]].concat();
    let read = input::read(&arguments.tree(), |root| {
        let given = root.object(&keys)?;
        let time_scale = given.number("time_scale", Pace::TIME_SCALE).unwrap_or(1.0);
        let kinds = Kinds::read(given.get("kinds"));
        Some((Settings::read(&given, Path::new(""))?, time_scale, kinds))
    });
    let refusal = |error| source.refusal(error, &flags);
    let plan =
        source.endless_plan()?.and_then(|plan| SectorChoice::take(&mut flags.clone()).narrow(plan));
    let (plan, reading) = both(plan, read).map_err(refusal)?;
    refuse_sectors(&plan, "choose one with --sector, and run a feed for each").map_err(refusal)?;
    let (settings, time_scale, kinds) = reading.value;
    settings.check(&plan).map_err(refusal)?;
    if settings.is_standard_output() && events.is_some_and(is_standard_stream) {
        return Err(Failure::bad_input(
            "the reports and --events would both go to standard output: name a file for --events",
        ));
    }
    let started = match (settings.is_two_way(), &key) {
        (true, _) => Run::start_live(plan),
        (false, Some(_)) => Run::start_with_key(plan, settings.fields()),
        (false, None) => Run::start_for(plan, settings.fields()),
    };
    let mut run = started.map_err(refusal)?;
    let mut key_destination = key.as_ref().map(Target::open).transpose()?;
    run.plan().warnings.iter().for_each(|warning| say("warning", warning));
    let key_failure = |error| Failure::writing("the answer key", &error);
    let delivery = settings.delivery();
    let start_key =
        if settings.is_two_way() { KeyWriter::start_commanded } else { KeyWriter::start };
    let key_writer =
        key_destination.as_mut().map(|it| start_key(&run, kinds, &delivery, it.writer()));
    let key_writer = key_writer.transpose().map_err(key_failure)?;

    let console = Arc::new(Console::new(settings.is_standard_output()));
    let listener = console.clone();
    let listen = move |notice| listener.print_notice(notice);
    let feed = Feed::start("", settings, run.plan(), GiveUp::IfNeverConnected, listen)
        .map_err(crate::cli::cannot_start)?;
    interrupt::catch_first();
    let flown = thread::scope(|scope| {
        scope.spawn(|| watch(&feed, &console));
        flight::fly(&mut run, &feed, time_scale, key_writer)
    });
    run.warnings().iter().for_each(|warning| say("warning", warning));
    let delivered = console.finish(&feed.status(), feed.settings().destination());
    flown?;
    key_destination.map_or(Ok(()), Destination::commit).map_err(key_failure)?;
    delivered?;
    run.losses().into_iter().next().map_or(Ok(()), |loss| Err(Failure::Failed(loss)))
}

/// Shows the feed's status until it has ended, and bounds the wait after a signal.
fn watch(feed: &Feed, console: &Console) {
    let mut interrupted = None;
    loop {
        let status = feed.wait(POLL_INTERVAL);
        if status.finished {
            return;
        }
        console.show(&status);
        match interrupted {
            None if interrupt::was_caught() => {
                interrupted = Some(Instant::now());
                feed.close_within(GRACE);
            }
            Some(when) if when.elapsed() > GRACE => feed.abandon(),
            _ => {}
        }
    }
}
