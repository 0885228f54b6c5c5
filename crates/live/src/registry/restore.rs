//! What a server does with its simulations at the start: it brings back the stored ones, and starts
//! that of `--mission`.
//!
//! Each catches up on a thread of its own, so a slow or a damaged one holds up no other.

use std::collections::BTreeSet;
use std::error::Error;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, PoisonError};
use std::time::{Duration, SystemTime};
use std::{io, thread};

use serde::Serialize;
use swarmtrack_input::{Syntax, parse};
use swarmtrack_mission::{Defaults, Plan};
use swarmtrack_run::Run;
use swarmtrack_settings::{FeedSettings, NamedFeeds};
use tokio::time::timeout_at;
use utoipa::ToSchema;

use super::{Simulations, StartError, StartOptions, Starter, random_word};
use crate::Pace;
use crate::feeds::Feeds;
use crate::stored::{Journal, Progress, SimulationFolder, StoredSimulation};
use crate::thread::SimulationThread;

/// The id of the simulation of `--mission`.
const DEFAULT: &str = "default";

/// For this long after the start, a request waits for a simulation that is catching up.
const WAIT_AFTER_START: Duration = Duration::from_secs(10);

/// What `--mission` and `--feed` ask for.
pub struct MissionFile {
    /// At its start.
    pub run: Run,
    /// Where it pushes its reports.
    pub feeds: NamedFeeds,
    /// See [`crate::mission_checksum`].
    pub checksum: u32,
}

/// A stored simulation that is catching up after a restart.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RestoringStatus {
    /// Its name in paths.
    pub id: String,
    /// The time flown so far.
    pub t_s: f64,
    /// The time at which it is back.
    pub until_s: f64,
}

#[derive(Debug)]
pub(super) struct Restoring {
    pub id: String,
    folder: SimulationFolder,
    t_ms: AtomicU64,
    until_s: f64,
    is_deleted: AtomicBool,
}

impl Simulations {
    /// Begins to bring back every stored simulation. `mission` starts as `default`, unless a stored
    /// simulation of the same file goes on in its place.
    pub fn restore(
        &self,
        feeds: &FeedSettings,
        mut mission: Option<MissionFile>,
    ) -> Result<(), StartError> {
        for (folder, mut stored) in self.read_stored().map_err(StartError::NotStored)? {
            let replacement = mission.take_if(|_| stored.mission.id == DEFAULT);
            if let Some(file) = &replacement {
                if stored.mission.file_checksum != Some(file.checksum) {
                    tracing::warn!(
                        "the mission has changed, so the simulation {DEFAULT} starts over"
                    );
                    folder.remove().map_err(StartError::NotStored)?;
                    mission = replacement;
                    continue;
                }
                stored.mission.feeds = file.feeds.iter().map(|(name, _)| name.clone()).collect();
            }
            self.restore_in_background(folder, stored, feeds.clone(), replacement)?;
        }
        mission.map_or(Ok(()), |file| self.start_file(file))
    }

    fn start_file(
        &self,
        MissionFile { run, feeds, checksum }: MissionFile,
    ) -> Result<(), StartError> {
        let (id, starter) = (Some(DEFAULT.into()), Starter::MissionFile { checksum });
        self.start(run, StartOptions { id, pace: Pace::default(), feeds, starter }).map(drop)
    }

    /// Those that can be read and have not expired, with one for each id.
    fn read_stored(&self) -> io::Result<Vec<(SimulationFolder, StoredSimulation)>> {
        let Some(state) = &self.state else { return Ok(Vec::new()) };
        let mut found = Vec::new();
        for folder in SimulationFolder::all(state)? {
            let has_expired = |progress: &Progress| {
                progress.time_since_finish().is_some_and(|time| time >= self.limits.keep_finished)
            };
            match folder.read() {
                Ok(stored) if stored.progress.as_ref().is_some_and(has_expired) => {
                    drop(folder.remove())
                }
                Ok(stored) => found.push((folder, stored)),
                Err(reason) => log_failure(&folder, &reason),
            }
        }
        // An id is free again while its simulation cannot be brought back.
        found.sort_by_key(|(_, stored)| -stored.mission.created_unix_us);
        let mut ids = BTreeSet::new();
        found.retain(|(folder, stored)| {
            let is_newest = ids.insert(stored.mission.id.clone());
            if !is_newest {
                log_failure(folder, "a later simulation has its id");
            }
            is_newest
        });
        Ok(found)
    }

    /// If it cannot be brought back, `replacement` starts.
    fn restore_in_background(
        &self,
        folder: SimulationFolder,
        stored: StoredSimulation,
        feeds: FeedSettings,
        replacement: Option<MissionFile>,
    ) -> io::Result<()> {
        let last_command_s = stored.commands.last().map_or(0.0, |command| command.at_s);
        let restoring = Arc::new(Restoring {
            id: stored.mission.id.clone(),
            folder,
            t_ms: AtomicU64::new(0),
            until_s: stored.progress.as_ref().map_or(last_command_s, |progress| progress.frame_s),
            is_deleted: AtomicBool::new(false),
        });
        self.restoring.send_modify(|all| all.insert(0, restoring.clone()));
        let registry = self.clone();
        let restore = move || {
            let _span = tracing::error_span!("simulation", id = restoring.id).entered();
            let watched = restoring.clone();
            let is_deleted = move || watched.is_deleted.load(Ordering::Relaxed);
            let bring_back = || {
                swarmtrack_cancel::run(is_deleted, || {
                    registry.bring_back(&restoring, stored, &feeds)
                })
                .unwrap_or(Ok(()))
            };
            let outcome = catch_unwind(AssertUnwindSafe(bring_back));
            if let Err(error) = outcome.unwrap_or_else(|_| Err("it broke down".into()))
                && !restoring.is_deleted.load(Ordering::Relaxed)
            {
                log_failure(&restoring.folder, &error.to_string());
                if let Some(Err(error)) = replacement.map(|file| registry.start_file(file)) {
                    tracing::error!("cannot start the mission: {error}");
                }
            }
            registry.end_restoring(&restoring);
        };
        thread::Builder::new().name("restore".into()).spawn(restore).map(drop)
    }

    /// The limits on what may start do not apply, since it was admitted once.
    fn bring_back(
        &self,
        restoring: &Restoring,
        stored: StoredSimulation,
        feed_settings: &FeedSettings,
    ) -> Result<(), Box<dyn Error>> {
        let StoredSimulation { mission: mut record, commands, last_command_offset, progress } =
            stored;
        let tree = parse(record.mission.as_bytes(), Some(Syntax::Json))?;
        let plan = Arc::new(Plan::new(&tree, Defaults::endless(SystemTime::now()))?);
        drop(tree);
        let mut progress = present_run(progress, restoring.folder.state.build());
        let (mut feeds, mut warnings) = (NamedFeeds::new(), Vec::new());
        for name in &record.feeds {
            match feed_settings.choose(std::slice::from_ref(name), &plan) {
                Ok(feed) => feeds.extend(feed),
                Err(error) => {
                    warnings.push(format!("{error}; so the simulation goes on without it"))
                }
            }
        }
        // A feed that is new to the simulation starts at the present.
        let unsent = |name| progress.unsent.get(name).copied().unwrap_or(progress.frame);
        progress.unsent = feeds.iter().map(|(name, _)| (name.clone(), unsent(name))).collect();
        let feeds =
            Arc::new(Feeds::start(feeds, &plan, &record.id.as_str().into(), &progress.unsent)?);

        let run = progress.run.clone();
        let mut journal = Journal::open(
            restoring.folder.clone(),
            progress,
            last_command_offset,
            self.limits.snapshot_work,
        )?;
        journal.sync()?;
        let watch = |t_s: f64| {
            restoring.t_ms.store((t_s * 1000.0) as u64, Ordering::Relaxed);
            match restoring.is_deleted.load(Ordering::Relaxed) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        let (runner, more_warnings) =
            SimulationThread::catch_up(plan, commands, journal, feeds.clone(), self.limits, watch)?;
        warnings.extend(more_warnings);
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        record.warnings.extend(warnings);

        let _adding = self.adding.lock().unwrap_or_else(PoisonError::into_inner);
        if !restoring.is_deleted.load(Ordering::Relaxed) {
            self.add(runner, record, run, feeds)?;
        }
        Ok(())
    }

    fn end_restoring(&self, restoring: &Arc<Restoring>) {
        self.restoring.send_modify(|all| all.retain(|other| !Arc::ptr_eq(other, restoring)));
    }

    /// The simulations that are still catching up: all, or the one with this id. Just after the
    /// start it first waits for them, since most take only a moment.
    pub async fn restoring(&self, id: Option<&str>) -> Vec<RestoringStatus> {
        let is_wanted = |restoring: &&Arc<Restoring>| id.is_none_or(|id| id == restoring.id);
        let (mut changes, deadline) = (self.restoring.subscribe(), self.opened + WAIT_AFTER_START);
        let all_back = changes.wait_for(|all| !all.iter().any(|it| is_wanted(&it)));
        drop(timeout_at(deadline.into(), all_back).await);
        let status = |restoring: &Arc<Restoring>| RestoringStatus {
            id: restoring.id.clone(),
            t_s: restoring.t_ms.load(Ordering::Relaxed) as f64 / 1000.0,
            until_s: restoring.until_s,
        };
        self.restoring.borrow().iter().filter(is_wanted).map(status).collect()
    }

    /// Deletes the simulation with this id, even while it catches up, and returns whether there was
    /// one. It may wait for the disk.
    pub fn delete_by_id(&self, id: &str) -> io::Result<bool> {
        let _adding = self.adding.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(simulation) = self.get(id) {
            return self.delete(&simulation).map(|()| true);
        }
        let found = self.restoring.borrow().iter().find(|it| it.id == id).cloned();
        let Some(restoring) = found else { return Ok(false) };
        restoring.folder.remove()?;
        restoring.is_deleted.store(true, Ordering::Relaxed);
        self.end_restoring(&restoring);
        tracing::info!(id, "a simulation was deleted");
        Ok(true)
    }
}

/// The stored progress, under a new run unless this build is sure to repeat the stored one.
fn present_run(stored: Option<Progress>, build: &str) -> Progress {
    match stored {
        Some(progress) if progress.build == build => progress,
        Some(progress) => {
            tracing::warn!("another build stored it, so it is flown again under a new run");
            Progress { run: random_word(), build: build.into(), ..progress }
        }
        None => {
            tracing::warn!(
                "its progress is lost, so it goes on from its last command, under a new run"
            );
            Progress::new(&random_word(), build, Pace::default())
        }
    }
}

fn log_failure(folder: &SimulationFolder, reason: &str) {
    let folder = folder.path.display();
    tracing::error!("the simulation in {folder} does not come back, and its files stay: {reason}");
}
