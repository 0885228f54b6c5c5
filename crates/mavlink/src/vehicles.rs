//! All vehicles of one feed.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde_json::Value as Json;
use swarmtrack_input::{self as input, Syntax, Value};
use swarmtrack_mission::Plan;
use swarmtrack_model::{DroneId, DroneStatus, FlockId, Roster};
use swarmtrack_output::Frame;
use swarmtrack_run::{Event, Run, whole_roster};

use crate::autopilot::Autopilot;
use crate::numbering::Numbering;
use crate::outbox::{COMPONENT, Datagram, Outbox, Source};
use crate::report::Report;
use crate::request::{self, Addressed};
use crate::vehicle::{Context, Vehicle};

/// A drone that has despawned is remembered for this long, for its reports that are late.
const KEPT_AFTER_DESPAWN: Duration = Duration::from_secs(60);

/// How drones are shown as vehicles.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whose modes and habits they show.
    pub autopilot: Autopilot,
    /// The size of a lot: the vehicles that share a port, with system ids from 1.
    pub vehicles_per_port: u8,
    /// How many lots there are ports for. Further drones are no vehicles.
    pub lots: u16,
    /// Only these flocks or entries are vehicles. Empty is all.
    pub flocks: Vec<String>,
    /// Whether they stay on the air through lost links.
    pub truth: bool,
}

/// A command that a vehicle asks the flight to apply. Pass the outcome to [`Vehicles::answer`].
#[derive(Debug)]
pub struct Order {
    drone: DroneId,
    /// As a live command is sent.
    pub command: Value,
}

impl Order {
    pub(crate) fn new(drone: DroneId, command: &Json) -> Self {
        let command = input::parse(command.to_string().as_bytes(), Some(Syntax::Json));
        Self { drone, command: command.expect("serde_json writes JSON") }
    }
}

/// The vehicles of one run. Every `now` is the wall-clock time since some fixed instant.
#[derive(Debug)]
pub struct Vehicles {
    options: Options,
    numbering: Numbering,
    context: Context,
    present: BTreeMap<DroneId, Vehicle>,
    /// Those that have despawned, each with when it did.
    gone: BTreeMap<DroneId, (Duration, Vehicle)>,
    /// The present ones, by lot and system id.
    addresses: BTreeMap<(u16, u8), DroneId>,
}

impl Vehicles {
    /// There are none until [`Self::observe`].
    pub fn new(plan: &Plan, options: Options) -> Self {
        let (airspace, roster) = (&plan.scenario.airspace, whole_roster(plan));
        let context = Context {
            now: Duration::ZERO,
            autopilot: options.autopilot,
            frame: plan.frame.clone(),
            floor_m: airspace.floor_m,
            ceiling_m: airspace.ceiling_m,
            sample_hz: plan.sample_hz,
            outbox: Outbox::default(),
            orders: VecDeque::new(),
        };
        let numbering = Numbering::new(plan, fed_flocks(&options.flocks, &roster));
        let (present, gone, addresses) = Default::default();
        Self { options, numbering, context, present, gone, addresses }
    }

    /// Call it after each tick of a run that records events, with that tick's events.
    pub fn observe<'a>(
        &mut self,
        run: &Run,
        events: impl IntoIterator<Item = &'a Event>,
        now: Duration,
    ) {
        self.context.now = now;
        for event in events {
            for drone in &event.drones {
                if let Some(vehicle) = self.present.get_mut(drone) {
                    vehicle.notice(&event.kind, &mut self.context);
                }
            }
        }
        let is_fed = fed_flocks(&self.options.flocks, run.roster());
        let statuses = Vec::from_iter(run.statuses().filter(|it| is_fed(it.drone.flock)));
        let has_left = |drone: &DroneId, _: &mut _| {
            statuses.binary_search_by_key(drone, |it| it.drone).is_err()
        };
        for (drone, vehicle) in self.present.extract_if(.., has_left) {
            self.addresses.remove(&(vehicle.source.lot, vehicle.source.system));
            self.gone.insert(drone, (now, vehicle));
        }
        for status in statuses {
            let status = self.as_shown(status);
            match self.present.get_mut(&status.drone) {
                Some(vehicle) => vehicle.observe(status, &mut self.context),
                None => self.add(status, run.roster()),
            }
        }
    }

    fn as_shown(&self, status: DroneStatus) -> DroneStatus {
        DroneStatus { has_link: status.has_link || self.options.truth, ..status }
    }

    fn add(&mut self, status: DroneStatus, roster: &Roster) {
        let (drone, per_port) = (status.drone, u64::from(self.options.vehicles_per_port));
        let number = self.numbering.assign(drone);
        let Some(lot) =
            u16::try_from(number / per_port).ok().filter(|&lot| lot < self.options.lots)
        else {
            return;
        };
        let system = (number % per_port) as u8 + 1;
        let identity = (roster.drone_name(drone), roster.entry(drone.flock).is_fixed_wing);
        let mut vehicle = Vehicle::new(Source::new(lot, system), identity, status, &self.context);
        vehicle.announce_changes(&mut self.context);
        self.addresses.insert((lot, system), drone);
        self.present.insert(drone, vehicle);
    }

    /// Sends one row of a frame, which was taken at `unix_ms`. Returns false if its drone is no vehicle.
    pub fn report(&mut self, frame: &Frame, row: usize, unix_ms: i64) -> bool {
        let drone = frame.drones()[row];
        let vehicle =
            self.present.get_mut(&drone).or(self.gone.get_mut(&drone).map(|it| &mut it.1));
        vehicle
            .map(|it| it.send_report(Report::new(frame, row, unix_ms), &mut self.context))
            .is_some()
    }

    /// Sends heartbeats, and acts on timeouts. Call it many times a second, also while the flight is paused.
    pub fn poll(&mut self, now: Duration) {
        self.context.now = now;
        self.present.values_mut().for_each(|vehicle| vehicle.poll(&mut self.context));
        self.gone.retain(|_, (since, _)| now < *since + KEPT_AFTER_DESPAWN);
    }

    /// Whether any drone has been given this lot's port.
    pub fn has_lot(&self, lot: u16) -> bool {
        u64::from(lot) * u64::from(self.options.vehicles_per_port) < self.numbering.count()
    }

    /// Takes a datagram from the station of one lot. The error says why some of it was ignored.
    pub fn receive(
        &mut self,
        lot: u16,
        datagram: &[u8],
        now: Duration,
    ) -> Result<(), &'static str> {
        self.context.now = now;
        let mut outcome = Ok(());
        for Addressed { from, system, component, request } in
            request::read(datagram).ok_or("it is not MAVLink")?
        {
            if component != 0 && component != COMPONENT {
                continue;
            }
            let last = if system == 0 { u8::MAX } else { system };
            for (_, drone) in self.addresses.range((lot, system)..=(lot, last)) {
                let vehicle = self.present.get_mut(drone);
                if vehicle.is_some_and(|it| !it.receive(from, request.clone(), &mut self.context)) {
                    outcome = Err("its vehicle has too many requests waiting");
                }
            }
        }
        outcome
    }

    /// Whether [`Self::next_order`] has one.
    pub fn has_orders(&self) -> bool {
        !self.context.orders.is_empty()
    }

    /// The oldest order that has not been taken.
    pub fn next_order(&mut self) -> Option<Order> {
        self.context.orders.pop_front()
    }

    /// Takes the number of drones that heard an order, or why the run refused it.
    pub fn answer(
        &mut self,
        order: &Order,
        outcome: Result<usize, String>,
        run: &Run,
        now: Duration,
    ) {
        self.context.now = now;
        let status = run.status(order.drone).map(|status| self.as_shown(status));
        let Some((vehicle, status)) = self.present.get_mut(&order.drone).zip(status) else {
            return;
        };
        let outcome = outcome.and_then(|drone_count| match drone_count {
            0 => Err("The vehicle has failed or has no link, and cannot obey".into()),
            _ => Ok(()),
        });
        vehicle.finish(outcome, status, &mut self.context);
    }

    /// What the vehicles have said since the last call.
    pub fn take_datagrams(&mut self) -> Vec<Datagram> {
        self.context.outbox.take()
    }
}

fn fed_flocks(names: &[String], roster: &Roster) -> impl Fn(FlockId) -> bool + use<> {
    let (is_all, named) =
        (names.is_empty(), Vec::from_iter(names.iter().filter_map(|it| roster.find_flocks(it))));
    move |flock| is_all || named.iter().any(|flocks| flocks.contains(&flock.0))
}
