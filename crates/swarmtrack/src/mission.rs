//! A mission, and what came of flying it.

use std::io::Write;
use std::ops::ControlFlow;

use swarmtrack_mission::{Plan, input};
use swarmtrack_run::{Kinds, Run, check_reach, mission_json, read_plan};

use crate::{Error, Options};

/// A valid mission with every default filled in, its start time included. It flies the same way each time.
#[derive(Clone, Debug)]
pub struct Mission(Plan);

/// What a finished run wrote.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The drones that flew.
    pub drone_count: u64,
    /// The positions that were sampled.
    pub position_count: u64,
    /// The least distance between two drones at a tick. It is `None` if no two came within 10 m or
    /// twice `min_separation_m`, whichever is more.
    pub closest_m: Option<f64>,
    /// The share of drone-ticks in which the guard overrode a drone's wish.
    pub guard_share: f64,
    /// What the user should know about the mission and its output.
    pub warnings: Vec<String>,
}

impl Mission {
    /// Reads JSON or YAML, in UTF-8 or UTF-16. It opens no file and no address that the text names.
    ///
    /// # Errors
    ///
    /// Gives the place where the text cannot be parsed, or else lists every bad field.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        let tree =
            input::parse(text.as_ref(), None).map_err(|error| Error::refused(error.into()))?;
        read_plan(Some(tree), Vec::new()).map(Self).map_err(Error::refused)
    }

    /// The resolved mission as JSON. Parsing that gives this mission again.
    pub fn to_json(&self) -> String {
        mission_json(&self.0)
    }

    /// What was accepted, but may not be what was meant.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// How many independent parts it is split into.
    pub fn sector_count(&self) -> u32 {
        self.0.mission.sectors
    }

    /// The part with this number, from 0, which any machine can fly alone.
    ///
    /// # Errors
    ///
    /// The mission has no such sector.
    pub fn sector(&self, number: u32) -> Result<Self, Error> {
        self.0.sector(number).map(Self).map_err(Error::refused)
    }

    /// Flies the mission as fast as it can, and writes its tracks in large pieces, so `out` needs no buffer.
    ///
    /// # Errors
    ///
    /// A flock that finds no room to start is refused before anything is written. An error from
    /// `out` ends the run.
    pub fn write_tracks(&self, options: &Options, mut out: impl Write) -> Result<Summary, Error> {
        check_reach(&self.0, &options.0).map_err(Error::refused)?;
        let run = Run::start_for(self.0.clone(), &options.0.fields).map_err(Error::refused)?;
        let summary = run
            .write(&options.0, &mut out, |_| ControlFlow::Continue(()))
            .map_err(Error::failed)?;
        Ok(Summary {
            drone_count: summary.drone_count,
            position_count: summary.position_count,
            closest_m: summary.closest_m,
            guard_share: summary.guard_share,
            warnings: summary.warnings,
        })
    }

    /// Flies the mission, and writes its answer key as JSON: the events that a platform should notice.
    ///
    /// # Errors
    ///
    /// As for [`Self::write_tracks`].
    pub fn write_answer_key(&self, mut out: impl Write) -> Result<(), Error> {
        let run = Run::start_with_key(self.0.clone(), &[]).map_err(Error::refused)?;
        run.write_key(Kinds::default(), &mut out, |_| ControlFlow::Continue(()))
            .map_err(Error::failed)
    }
}
