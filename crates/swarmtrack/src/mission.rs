//! A mission that is ready to fly.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use swarmtrack_mission::Plan;
use swarmtrack_run::{Forecast, Kinds, Run, mission_json, size_warning};

use crate::{CancelToken, Error, Export, Loader, Options, Summary};

/// A valid mission with every default filled in, its start time included. It flies the same way
/// each time, and is cheap to clone.
#[derive(Clone, Debug)]
pub struct Mission {
    pub(crate) plan: Arc<Plan>,
    pub(crate) cancel_token: CancelToken,
}

/// What [`Mission::check`] found.
#[derive(Clone, Debug)]
pub struct CheckReport {
    plan: Arc<Plan>,
    forecast: Forecast,
}

impl CheckReport {
    /// About how large the tracks will be.
    pub fn bytes(&self) -> u64 {
        self.forecast.bytes
    }

    /// First [`Mission::warnings`], then those about the output.
    pub fn warnings(&self) -> &[String] {
        &self.forecast.warnings
    }

    /// What `swarmtrack check` prints: the resolved `mission`, its `warnings` and its `cost`.
    pub fn to_json(&self) -> String {
        swarmtrack_run::CheckReport::of(&self.plan, &self.forecast).to_json()
    }
}

impl Mission {
    pub(crate) fn new(plan: Plan, cancel_token: CancelToken) -> Self {
        Self { plan: plan.into(), cancel_token }
    }

    /// Reads JSON or YAML, in UTF-8 or UTF-16. It opens no file and no address that the text names.
    ///
    /// # Errors
    ///
    /// Gives the place where the text cannot be parsed, or else lists every bad field.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        Loader::new().parse(text)
    }

    /// Reads a JSON or YAML file, and the zone and route files that it names. Their paths start
    /// from the mission's own folder.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// let line = r#"{"type": "LineString", "coordinates": [[103.82, 1.35], [103.823, 1.35]]}"#;
    /// std::fs::write(folder.join("route.geojson"), line)?;
    /// let mission = "{lat: 1.35, lon: 103.82, flocks: [{route: {file: route.geojson}}]}";
    /// std::fs::write(folder.join("mission.yaml"), mission)?;
    ///
    /// let mission = swarmtrack::Mission::from_path(folder.join("mission.yaml"))?;
    /// assert!(mission.to_json().contains("103.823"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::parse`], or [`ErrorKind::Unreadable`](crate::ErrorKind::Unreadable).
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        Loader::new().load(path)
    }

    /// The same mission, whose flights this token can stop.
    #[must_use]
    pub fn with_cancel_token(self, cancel_token: CancelToken) -> Self {
        Self { cancel_token, ..self }
    }

    /// How long it lasts.
    pub fn duration_s(&self) -> f64 {
        self.plan.duration_s.unwrap_or(f64::INFINITY)
    }

    /// The resolved mission as JSON. Parsing that gives this mission again.
    pub fn to_json(&self) -> String {
        mission_json(&self.plan)
    }

    /// What was accepted, but may not be what was meant.
    pub fn warnings(&self) -> &[String] {
        &self.plan.warnings
    }

    /// How many independent parts it is split into.
    pub fn sector_count(&self) -> u32 {
        self.plan.mission.sectors
    }

    /// The part with this number, from 0, which any machine can fly alone.
    ///
    /// # Errors
    ///
    /// The mission has no such sector.
    pub fn sector(&self, number: u32) -> Result<Self, Error> {
        let plan = self.plan.sector(number).map_err(Error::refused)?;
        Ok(Self::new(plan, self.cancel_token.clone()))
    }

    /// Places the flocks without flying them, which is the last step that can refuse a mission.
    ///
    /// # Errors
    ///
    /// A flock finds no room to start.
    pub fn check(&self) -> Result<CheckReport, Error> {
        self.check_with(&Options::default())
    }

    /// Like [`Self::check`], for tracks that are written with these options.
    ///
    /// ```
    /// use swarmtrack::{Format, Mission, Options};
    ///
    /// let mission = Mission::parse("{lat: 1.35, lon: 103.82}")?;
    /// let csv = Options::builder().format(Format::Csv).build()?;
    /// assert!((200_000..300_000).contains(&mission.check_with(&csv)?.bytes()));
    /// # Ok::<(), swarmtrack::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A flock finds no room to start, or an option does not suit the mission.
    pub fn check_with(&self, options: &Options) -> Result<CheckReport, Error> {
        self.cancel_token.check()?;
        let forecast = Forecast::new(&self.plan, &options.0).map_err(Error::refused)?;
        self.cancel_token.run(|| Run::start(Arc::clone(&self.plan)).map_err(Error::refused))?;
        Ok(CheckReport { plan: Arc::clone(&self.plan), forecast })
    }

    /// The warning that [`Self::check_with`] gives if the tracks would be one JSON document of over
    /// 500 MB. It places no flocks, so it is quick.
    pub fn size_warning(&self, options: &Options) -> Option<String> {
        size_warning(&self.plan, &options.0)
    }

    /// Prepares a flight that writes tracks, and can also write the answer key and report progress.
    pub fn export<'a>(&self, options: &Options) -> Export<'a> {
        Export::new(self.clone(), options.clone())
    }

    /// Flies the mission as fast as it can, and writes its tracks in large pieces, so `out` needs no buffer.
    ///
    /// # Errors
    ///
    /// A flock that finds no room to start is refused before anything is written. An error from
    /// `out` ends the run.
    pub fn write_tracks(&self, options: &Options, out: impl Write) -> Result<Summary, Error> {
        self.export(options).write(out)
    }

    /// Flies the mission, and writes its answer key as JSON: the events that a platform should notice.
    ///
    /// # Errors
    ///
    /// As for [`Self::write_tracks`].
    pub fn write_answer_key(&self, mut out: impl Write) -> Result<(), Error> {
        self.write_key(Kinds::default(), &mut out)
    }

    pub(crate) fn write_key(&self, kinds: Kinds, out: &mut dyn Write) -> Result<(), Error> {
        self.cancel_token.run(|| {
            let run = Run::start_with_key(Arc::clone(&self.plan), &[]).map_err(Error::refused)?;
            run.write_key(kinds, out, |_| self.break_if_canceled()).map_err(Error::failed)
        })
    }

    pub(crate) fn break_if_canceled(&self) -> ControlFlow<()> {
        if self.cancel_token.is_canceled() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}
