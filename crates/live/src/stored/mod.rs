//! A simulation on disk, in a folder of its own below `simulations/` in the state folder.
//!
//! | File | Holds | Written |
//! |---|---|---|
//! | `mission.json` | The resolved mission | Once, before the simulation is announced |
//! | `commands.jsonl` | A line for each live command | And synced, before the command applies |
//! | `progress.json` | The run, the pace and how far it has come | In place, before readers see each step |
//! | `clock.jsonl` | A line for each change of pace, with its time by the wall clock | After the change |
//! | `snapshot-0`, `snapshot-1` | The whole state at two recent ticks | In turn, by another thread |
//!
//! A flight follows from its mission and commands, so those bring it back exactly. Snapshots only
//! make that quick. Later releases must read the first four files, and need not read snapshots.

mod clock;
mod folder;
mod journal;
mod records;
mod snapshots;

pub(crate) use folder::{SimulationFolder, StoredSimulation};
pub(crate) use journal::Journal;
pub use records::mission_checksum;
pub(crate) use records::{CommandRecord, MissionRecord, Progress};
pub(crate) use snapshots::Snapshot;
