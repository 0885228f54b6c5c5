//! A flight that its caller steps and commands.

use std::fmt;
use std::sync::Arc;

use swarmtrack_run::{Applied, Run};

use crate::position::positions_of;
use crate::{CancelToken, Command, Error, ErrorKind, Event, Loader, Mission, Position};

/// The bound on the events that wait to be taken, counted by the drones that they name.
const MAX_NAMES_IN_EVENTS: usize = 20_000_000;
/// An event's own memory, counted as that of so many names.
const NAMES_PER_EVENT: usize = 4;

/// A mission in flight. It flies only when told to, and then as fast as it can.
///
/// ```
/// use swarmtrack::{Command, Mission, Place, Simulation};
///
/// let mission = Mission::parse("{lat: 1.35, lon: 103.82, drones: 5}")?;
/// let mut simulation = Simulation::new(&mission)?;
/// simulation.run_until(10.0)?;
/// let ack = simulation.apply(&Command::goto(Place::local(300.0, 0.0)))?;
/// assert_eq!((ack.at_s, ack.drone_count), (10.0, 5));
///
/// simulation.run_until(90.0)?;
/// assert!(simulation.positions().iter().all(|drone| (drone.east_m - 300.0).abs() < 50.0));
/// assert!(simulation.events().iter().any(|event| event.kind() == "arrived"));
///
/// // This mission holds the command, and gives the same flight again.
/// assert_eq!(simulation.mission()?.duration_s(), 90.0);
/// # Ok::<(), swarmtrack::Error>(())
/// ```
pub struct Simulation {
    pub(crate) run: Run,
    cancel_token: CancelToken,
    events: Vec<Event>,
    /// How much of [`MAX_NAMES_IN_EVENTS`] `events` takes up.
    names_in_events: usize,
}

/// What a command did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ack {
    /// When it applied.
    pub at_s: f64,
    /// How many drones it was for.
    pub drone_count: usize,
    /// What was accepted, but may not be what was meant.
    pub warnings: Vec<String>,
}

impl Simulation {
    /// Places the flocks, at time 0.
    ///
    /// # Errors
    ///
    /// A flock finds no room to start, or the mission has several sectors.
    pub fn new(mission: &Mission) -> Result<Self, Error> {
        if let count @ 2.. = mission.sector_count() {
            let message = format!("is {count}, but a simulation is one airspace; remove it");
            return Err(Error::invalid("sectors", message));
        }
        let start = || Run::start_live(Arc::clone(&mission.plan)).map_err(Error::refused);
        Ok(Self {
            run: mission.cancel_token.run(start)?,
            cancel_token: mission.cancel_token.clone(),
            events: Vec::new(),
            names_in_events: 0,
        })
    }

    /// Replaces the token that it had from its mission. A canceled simulation is intact, and
    /// flies on with a new token.
    pub fn set_cancel_token(&mut self, cancel_token: CancelToken) {
        self.cancel_token = cancel_token;
    }

    /// The present time, in seconds since the mission's start.
    pub fn t_s(&self) -> f64 {
        self.run.flown_s()
    }

    /// Whether it has flown to the mission's `duration_s`.
    pub fn has_ended(&self) -> bool {
        self.run.is_over()
    }

    /// Flies one tick, which is 1 / `tick_hz` seconds.
    ///
    /// # Errors
    ///
    /// The simulation [has ended](Self::has_ended), was canceled, or holds
    /// [too many events](Self::events).
    pub fn step(&mut self) -> Result<(), Error> {
        self.refuse_if_ended()?;
        self.fly_until(self.t_s().next_up())
    }

    /// Flies to this time, or on to the next tick if it falls between two.
    ///
    /// # Errors
    ///
    /// The time is a tick or more in the past, or is after the mission's end. Or the simulation
    /// was canceled or holds [too many events](Self::events): it then stays where it had got to.
    pub fn run_until(&mut self, until_s: f64) -> Result<(), Error> {
        let (now_s, end_s) = (self.t_s(), self.run.plan().duration_s.unwrap_or(f64::INFINITY));
        let last_tick = self.run.progress().ticks_flown.checked_sub(1);
        let is_past =
            until_s < now_s && last_tick.is_none_or(|it| until_s <= self.run.tick_start_s(it));
        if is_past || until_s > end_s || until_s.is_nan() {
            let message = format!(
                "is {until_s}, but must be from {now_s}, the present time, to {end_s}, the mission's duration_s"
            );
            return Err(Error::invalid("until_s", message));
        }
        self.fly_until(until_s)
    }

    fn fly_until(&mut self, until_s: f64) -> Result<(), Error> {
        let Self { run, cancel_token, events, names_in_events } = self;
        run.run_until(until_s, |run| {
            cancel_token.check()?;
            if *names_in_events > MAX_NAMES_IN_EVENTS {
                let message = "the simulation holds too many events; call take_events, then go on";
                return Err(Error::new(ErrorKind::Failed, message.into()));
            }
            for event in run.step().unwrap_or_default().events {
                *names_in_events += NAMES_PER_EVENT + event.drones.len();
                events.push(Event(event.to_record(run.roster(), run.plan().start_unix_ms)));
            }
            Ok(())
        })
    }

    /// Applies a command now, after any that the mission schedules for this time.
    ///
    /// # Errors
    ///
    /// The command is wrong or cannot apply now, the simulation has ended, or it was canceled while
    /// the command's route was being checked. Nothing changes then.
    pub fn apply(&mut self, command: &Command) -> Result<Ack, Error> {
        self.refuse_if_ended()?;
        let command = self.run.read_command(&command.0).map_err(Error::refused)?;
        let warnings = command.warnings.clone();
        let token = self.cancel_token.clone();
        let Applied { at_s, drone_count } =
            self.run.apply_unless(command, move || token.is_canceled()).map_err(|refusal| {
                self.cancel_token.check().err().unwrap_or_else(|| Error::refused(refusal))
            })?;
        Ok(Ack { at_s, drone_count, warnings })
    }

    /// Every drone in the air now, in the mission's order. These are the positions that tracks
    /// have for this time. It costs about as much as a tick, and does not change the flight.
    pub fn positions(&mut self) -> Vec<Position> {
        positions_of(&self.run.current_sample(), &self.run.plan().frame)
    }

    /// The answer key's events that have not been [taken](Self::take_events), in order. Those of
    /// the present instant, such as the spawns at time 0, come with the next step.
    ///
    /// None is ever dropped. Once they take up about a gigabyte, which is 4 million events of one
    /// drone each, the simulation refuses to fly on until they are taken.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Removes and returns [`Self::events`].
    pub fn take_events(&mut self) -> Vec<Event> {
        self.names_in_events = 0;
        std::mem::take(&mut self.events)
    }

    /// What the flight so far adds to [`Mission::warnings`], such as a scheduled command that
    /// could not apply.
    pub fn warnings(&self) -> Vec<String> {
        self.run.warnings()
    }

    /// The flight so far, as a mission that ends now and holds every accepted command. Flying
    /// it gives the same positions and events again. It does not inherit the cancel token, so that
    /// a canceled simulation can still be replayed.
    ///
    /// # Errors
    ///
    /// It is planned anew, and so fails as [`Mission::parse`] would.
    pub fn mission(&self) -> Result<Mission, Error> {
        let flown = self.run.mission_flown(self.t_s());
        Loader::new().parse(serde_json::to_vec(&flown).expect("plain data always serializes"))
    }

    fn refuse_if_ended(&self) -> Result<(), Error> {
        if self.has_ended() {
            let message =
                format!("the simulation ended at {} s; raise the mission's duration_s", self.t_s());
            return Err(Error::invalid("", message));
        }
        Ok(())
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulation").field("t_s", &self.t_s()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_list_of_events_stops_the_flight_until_it_is_taken() {
        let mut simulation = Simulation::new(&Mission::parse("{lat: 1, lon: 2}").unwrap()).unwrap();
        simulation.names_in_events = MAX_NAMES_IN_EVENTS;
        assert!(simulation.run_until(1.0).unwrap_err().to_string().contains("take_events"));
        assert_eq!(simulation.t_s(), 0.1);
        assert_eq!(simulation.take_events()[0].kind(), "spawned");
        simulation.run_until(1.0).unwrap();
    }
}
