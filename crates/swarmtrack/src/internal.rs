//! Internal to swarmtrack, and free to change: what the Python package needs beyond the public items.

use std::io::Write;
use std::sync::Arc;

use swarmtrack_output::table::{Table, TableReceiver};
use swarmtrack_run::{Run, check_options};

use crate::{Error, EventFilter, Mission, Options, Simulation};

/// Flies a mission, and hands its reports to `receive` as tables. The format in the options must
/// be Parquet. Returns the warnings.
pub fn write_tables(
    mission: &Mission,
    Options(options): &Options,
    receive: TableReceiver,
) -> Result<Vec<String>, Error> {
    mission.cancel_token.run(|| {
        check_options(&mission.plan, options).map_err(Error::refused)?;
        let run = Run::start_for(Arc::clone(&mission.plan), options.needed_fields());
        let watch = |_| mission.break_if_canceled();
        let summary = run.map_err(Error::refused)?.write_tables(options, receive, watch);
        Ok(summary.map_err(Error::failed)?.warnings)
    })
}

/// [`Mission::write_answer_key`], with only the events that pass the filter.
pub fn write_answer_key(
    mission: &Mission,
    EventFilter(kinds): EventFilter,
    out: &mut dyn Write,
) -> Result<(), Error> {
    mission.write_key(kinds, out)
}

/// [`Simulation::positions`] as a table, rounded as the tracks are.
pub fn current_table(
    simulation: &mut Simulation,
    Options(options): &Options,
) -> Result<Table, Error> {
    let run = &mut simulation.run;
    let unknown = swarmtrack_run::unknown_flocks(run.roster(), &options.flocks);
    if !unknown.is_empty() {
        return Err(Error::refused(swarmtrack_input::Error::Invalid(unknown)));
    }
    run.current_table(options).map_err(Error::failed)
}

/// The library's error for input that an internal crate has refused.
pub fn refused(error: swarmtrack_input::Error) -> Error {
    Error::refused(error)
}
