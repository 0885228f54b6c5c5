//! The faults of a run. They change reports and not flight, so the engine does not know them.

use std::sync::Arc;

use swarmtrack_mission::Plan;
use swarmtrack_mission::limits::MAX_FAULTS;
use swarmtrack_model::{Fault, Refusal};
use swarmtrack_output::faults::FaultInjector;

use crate::effects::Effects;

/// A link with the faults that the mission starts with.
pub(crate) fn initial_injector(plan: &Plan) -> FaultInjector {
    let mut injector = FaultInjector::new(plan.scenario.seed);
    plan.faults.iter().for_each(|fault| injector.add(Arc::clone(fault)));
    injector
}

/// Refuses a fault that cannot be added to those in force.
pub(crate) fn validate_new_fault(injector: &FaultInjector, fault: &Fault) -> Result<(), Refusal> {
    if injector.faults().any(|other| other.name == fault.name) {
        let message = format!("a fault named {} is in force; remove that first", fault.name);
        return Err(Refusal { field: "fault.name", message });
    }
    if injector.faults().len() >= MAX_FAULTS {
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
