//! Whole flights: the ground, stops on a route, batteries, failsafes, failures and trips.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Airframe, Region, Wind};

/// What a drone is doing, as its reports say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FlightMode {
    /// Parked.
    Ground,
    /// Climbing straight up from the ground.
    Takeoff,
    /// On its way to a waypoint.
    Route,
    /// On a pattern.
    Pattern,
    /// Flying without a goal.
    #[default]
    Roam,
    /// Following a leader.
    Follow,
    /// Hovering or circling at a place.
    Hold,
    /// On its way home.
    Return,
    /// Coming down as planned.
    Landing,
    /// Falling, or flying away.
    Emergency,
}

impl FlightMode {
    /// The word for each, in the order of the variants. Binary frames hold the position in this list.
    pub const WORDS: &[&str] = &[
        "ground",
        "takeoff",
        "route",
        "pattern",
        "roam",
        "follow",
        "hold",
        "return",
        "landing",
        "emergency",
    ];

    /// The word for it in the output.
    pub fn keyword(self) -> &'static str {
        Self::WORDS[self as usize]
    }
}

/// When a flock that appears on the ground leaves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Takeoff {
    /// At once.
    Auto,
    /// When it is told to.
    OnCommand,
}

/// The distance between neighboring pads. Drones can climb and descend side by side at it.
pub fn pad_gap_m(min_separation_m: f64) -> f64 {
    (2.0 * min_separation_m + 0.5).max(3.0)
}

/// What a waypoint asks for besides its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WaypointOptions {
    /// For the leg that ends here, in place of the cruise speed.
    pub speed_mps: Option<f64>,
    /// How long drones stay here: in the air, or on the ground if they land.
    pub wait_s: f64,
    /// Whether they land under it, and take off again.
    pub land: bool,
}

impl WaypointOptions {
    /// Whether drones come to a stop here.
    pub fn is_stop(&self) -> bool {
        self.land || self.wait_s > 0.0
    }
}

/// A battery. Charges are in percent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Battery {
    /// How long a full charge lasts in hover.
    pub endurance_s: f64,
    /// The charge with which a drone appears.
    pub start_pct: f64,
    /// The charge at which the failsafe `low_battery` acts.
    pub low_pct: f64,
    /// The charge at which a drone lands where it is. At most `low_pct`.
    pub critical_pct: f64,
    /// From empty to full, at home.
    pub charge_s: f64,
}

impl Battery {
    /// About that of a camera drone.
    pub const DEFAULT: Self = Self {
        endurance_s: 1500.0,
        start_pct: 100.0,
        low_pct: 25.0,
        critical_pct: 10.0,
        charge_s: 1800.0,
    };

    /// The draw in a steady climb and in a steady descent, as multiples of that in hover.
    const CLIMBING: f64 = 1.15;
    const DESCENDING: f64 = 0.9;

    /// The charge that a second of flight takes at this vertical speed.
    pub fn drain_pct_per_s(&self, airframe: &Airframe, climb_mps: f64) -> f64 {
        let share = (climb_mps.abs() / airframe.steady_vertical_mps(climb_mps)).min(1.0);
        let steady = if climb_mps > 0.0 { Self::CLIMBING } else { Self::DESCENDING };
        (1.0 + share * (steady - 1.0)) * 100.0 / self.endurance_s
    }

    /// The charge that a drone must set out with, to fly a trip and be home above `low_pct`.
    pub fn needed_pct(&self, trip: &TripSize, airframe: &Airframe) -> f64 {
        /// Speeding up, giving way, finding the spot and the slow last meters, on each leg.
        const MANEUVERS_S: f64 = 25.0;
        const RESERVE: f64 = 1.1;
        // Each way is taken to be straight against the wind or with it, which is the worst case.
        let drag_mps = Wind::DRAG * trip.wind.speed_mps;
        let out_mps = (trip.speed_mps - drag_mps).max(Wind::LEAST_PACE * trip.speed_mps);
        let back_mps = (trip.speed_mps + drag_mps).min(airframe.max_speed_mps);
        let level_s = trip.distance_m / out_mps + trip.distance_m / back_mps.min(2.0 * out_mps);
        let vertical_s = trip.height_m
            * (Self::CLIMBING / airframe.steady_vertical_mps(1.0)
                + Self::DESCENDING / airframe.steady_vertical_mps(-1.0));
        let braking_s = trip.speed_mps / airframe.max_accel_mps2;
        let hover_s = level_s + 2.0 * (vertical_s + MANEUVERS_S + 2.0 * braking_s);
        self.low_pct + RESERVE * hover_s * 100.0 / self.endurance_s
    }
}

/// What decides how much charge a trip takes.
#[derive(Clone, Copy, Debug)]
pub struct TripSize {
    /// One way, over the ground.
    pub distance_m: f64,
    /// Above the ground.
    pub height_m: f64,
    /// Above zero.
    pub speed_mps: f64,
    /// The wind as it sets out.
    pub wind: Wind,
}

/// What a drone does by itself when something goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failsafe {
    /// At the battery's `low_pct`. With `None`, nothing is done at `critical_pct` either.
    pub low_battery: FailsafeAction,
    /// After `lost_link_s` without a link.
    pub lost_link: FailsafeAction,
    /// See `lost_link`.
    pub lost_link_s: f64,
}

impl Failsafe {
    /// PX4's.
    pub const DEFAULT: Self = Self {
        low_battery: FailsafeAction::Return,
        lost_link: FailsafeAction::Return,
        lost_link_s: 10.0,
    };
}

/// The command that a drone gives itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FailsafeAction {
    /// Fly home and land.
    Return,
    /// Stop and stay.
    Hold,
    /// Land here.
    Land,
    /// Carry on.
    None,
}

impl FailsafeAction {
    /// The word for it in a mission and in the answer key.
    pub const fn keyword(self) -> &'static str {
        match self {
            Self::Return => "return",
            Self::Hold => "hold",
            Self::Land => "land",
            Self::None => "none",
        }
    }
}

/// Why a failsafe acts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FailsafeCause {
    /// The charge is at `low_pct`.
    LowBattery,
    /// The charge is at `critical_pct`.
    CriticalBattery,
    /// The link has been gone for `lost_link_s`.
    LostLink,
}

impl FailsafeCause {
    /// The word for it in the answer key.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::LowBattery => "low_battery",
            Self::CriticalBattery => "critical_battery",
            Self::LostLink => "lost_link",
        }
    }
}

/// What the command `fail` breaks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Failure {
    /// The drone neither reports nor hears.
    Link {
        /// Without it, for good.
        for_s: Option<f64>,
    },
    /// Its charge drops.
    Battery {
        /// A charge that is lower already stays as it is.
        to_pct: f64,
    },
    /// It comes down, and stays down.
    Motor,
    /// It flies straight on, through zones and out of the airspace.
    Flyaway,
}

impl Failure {
    /// The word for it in a command and in the answer key.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Link { .. } => "link",
            Self::Battery { .. } => "battery",
            Self::Motor => "motor",
            Self::Flyaway => "flyaway",
        }
    }
}

/// Round trips from home, each to a point that the seed draws.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trips {
    /// Where the points are drawn from.
    pub to: Destinations,
    /// The least and the greatest height of a trip.
    pub up_m: [f64; 2],
    /// On the ground at the far end.
    pub wait_s: f64,
    /// On the ground at home, between two trips.
    pub turnaround_s: f64,
    /// How many each copy flies. Without it they never end.
    pub count: Option<u32>,
}

/// The far ends of trips.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Destinations {
    /// Anywhere in here.
    Within(Region),
    /// One of these. There is at least one.
    Among(Vec<DVec2>),
}
