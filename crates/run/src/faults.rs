//! The faults of a run. They change reports and not flight, so the engine does not know them.

use std::sync::Arc;

use swarmtrack_faults::Link;
use swarmtrack_mission::Plan;
use swarmtrack_mission::limits::MAX_FAULTS;
use swarmtrack_model::{Fault, Refusal};

use crate::effects::Effects;

/// A link with the faults that the mission starts with.
pub(crate) fn initial_link(plan: &Plan) -> Link {
    let mut link = Link::new(plan.scenario.seed);
    plan.faults.iter().for_each(|fault| link.add(Arc::clone(fault)));
    link
}

/// Refuses a fault that cannot be added to those in force.
pub(crate) fn validate_new_fault(link: &Link, fault: &Fault) -> Result<(), Refusal> {
    if link.faults().any(|other| other.name == fault.name) {
        let message = format!("a fault named {} is in force; remove that first", fault.name);
        return Err(Refusal { field: "fault.name", message });
    }
    if link.faults().len() >= MAX_FAULTS {
        let message = format!("{MAX_FAULTS} faults are in force, which is the most; remove one");
        return Err(Refusal { field: "fault", message });
    }
    Ok(())
}

/// Every fault that the mission has at any time.
pub(crate) fn all_faults(plan: &Plan) -> impl Iterator<Item = &Fault> {
    let added = plan.commands.iter().filter_map(|it| Effects::of(&it.command.action).added_fault);
    plan.faults.iter().chain(added).map(Arc::as_ref)
}
