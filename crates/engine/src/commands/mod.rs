//! Commands. Each verb is one function that checks everything, and then returns the change to make.
//!
//! No command can break the guarantee. They change only what drones would like to do, or bring in
//! drones where the guard's invariant holds.

mod commit;
mod flight;
mod flocks;
mod sorties;
mod things;

use swarmtrack_model::{Action, Command};

use self::commit::{Commit, Validated};
pub(crate) use self::things::{check_thing, place_thing};
use crate::state::SavedState;
use crate::wind::WindDrag;

pub(crate) fn validate<'a>(state: &SavedState, command: &'a Command) -> Validated<'a> {
    let Command { select, action } = command;
    match action {
        Action::Route { route, kept_heights, options, at_end, is_goto } => {
            flight::route(state, select, (route, options), kept_heights, (*at_end, *is_goto))
        }
        Action::Hold => flight::hold(state, select),
        Action::Roam => flight::roam(state, select),
        Action::Takeoff(up_m) => sorties::takeoff(state, select, *up_m),
        Action::Land => sorties::land(state, select),
        Action::Return => sorties::return_home(state, select),
        Action::Resume => sorties::resume(state, select),
        Action::Fail(failure) => sorties::fail(state, select, *failure),
        Action::Lead(drone) => flight::lead(state, select, drone),
        Action::Set(changes) => flight::set(state, select, changes),
        Action::Spawn(spec) => flocks::spawn(state, spec),
        Action::Despawn => flocks::despawn(state, select),
        Action::Resize(size) => flocks::resize(state, select, *size),
        Action::Add(things) => things::add(state, things),
        Action::Remove(name) => things::remove(state, name),
        Action::Wind(wind) => Ok(Commit::new(state.fleet.count(), |state| {
            state.behaviors.drag = WindDrag::new(*wind);
        })),
        // A fault spoils reports, which the engine does not make.
        Action::AddFault(_) => Ok(Commit::new(0, |_| ())),
    }
}
