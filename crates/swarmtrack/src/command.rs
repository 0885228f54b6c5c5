//! Commands for a simulation. A typed one builds the tree that its JSON would, so one reader judges both.

use swarmtrack_input::{self as input, Value};

use crate::Error;

/// Something to ask of a [`Simulation`](crate::Simulation). It is checked when it is applied.
///
/// ```
/// use swarmtrack::{Command, Mission, Place, Selection, Simulation};
///
/// let mut simulation = Simulation::new(&Mission::parse("{lat: 1.35, lon: 103.82}")?)?;
/// let pair = Selection::drones(["swarm-1", "swarm-2"]);
/// let climb = Command::goto(Place::local(200.0, 0.0).up_m(100.0)).select(pair);
/// assert_eq!(simulation.apply(&climb)?.drone_count, 2);
///
/// simulation.apply(&Command::parse("{do: add, fault: {kind: drop, probability: 0.1}}")?)?;
/// # Ok::<(), swarmtrack::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Command(pub(crate) Value);

/// A point in space.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Place(Value);

/// Some drones, as they are when the command applies.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection(Value);

/// What a [`Command::set`] changes. Everything else stays as it is.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Changes(Value);

/// What drones do after the last waypoint of a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AtEnd {
    /// Stay there.
    Hold,
    /// Fly the route again.
    Loop,
    /// Fly on without a goal.
    Roam,
    /// Disappear.
    Despawn,
    /// Land under it.
    Land,
    /// Fly home and land. A fixed wing circles over home.
    Return,
}

impl Command {
    /// Reads any command as JSON or YAML, in the form that the server takes: without `at_s`. This
    /// is the way to `add` a zone or a fault, or to `spawn` a flock with more fields. It opens no file.
    ///
    /// # Errors
    ///
    /// The text is neither JSON nor YAML.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        input::parse(text.as_ref(), None).map(Self).map_err(|error| Error::refused(error.into()))
    }

    /// Fly there and hold.
    pub fn goto(to: Place) -> Self {
        Self::verb("goto").with("to", to.0)
    }

    /// Fly these waypoints in order.
    pub fn route(waypoints: impl IntoIterator<Item = Place>, at_end: AtEnd) -> Self {
        let at_end = match at_end {
            AtEnd::Hold => "hold",
            AtEnd::Loop => "loop",
            AtEnd::Roam => "roam",
            AtEnd::Despawn => "despawn",
            AtEnd::Land => "land",
            AtEnd::Return => "return",
        };
        let route = Value::List(waypoints.into_iter().map(|place| place.0).collect());
        Self::verb("route").with("route", route).with("at_end", text(at_end))
    }

    /// Stop and stay. A fixed wing circles.
    pub fn hold() -> Self {
        Self::verb("hold")
    }

    /// Fly on without a goal.
    pub fn roam() -> Self {
        Self::verb("roam")
    }

    /// Parked drones climb, to `up_m` if that is given, and then fly their route or hold.
    pub fn takeoff(up_m: Option<f64>) -> Self {
        Self::verb("takeoff").with("up_m", up_m.map_or(Value::Null, number))
    }

    /// Land here. Only multirotors can.
    pub fn land() -> Self {
        Self::verb("land")
    }

    /// Fly home and land. A fixed wing circles over home.
    pub fn return_home() -> Self {
        Self::verb("return")
    }

    /// Take up the route, pattern or trip that a command or a failsafe interrupted.
    pub fn resume() -> Self {
        Self::verb("resume")
    }

    /// Cut the link for so long, or for good. The drones neither report nor hear.
    pub fn fail_link(for_s: Option<f64>) -> Self {
        Self::fail("link").with("for_s", for_s.map_or(Value::Null, number))
    }

    /// Drop the charge to this.
    pub fn fail_battery(to_pct: f64) -> Self {
        Self::fail("battery").with("to_pct", number(to_pct))
    }

    /// The drones come down, and stay down.
    pub fn fail_motor() -> Self {
        Self::fail("motor")
    }

    /// The drones fly straight on, deaf, through zones and out of the airspace.
    pub fn flyaway() -> Self {
        Self::fail("flyaway")
    }

    /// Disappear.
    pub fn despawn() -> Self {
        Self::verb("despawn")
    }

    /// Change speed, rules or appearance.
    pub fn set(changes: Changes) -> Self {
        Self(changes.0).with("do", text("set"))
    }

    /// Make the drone with this id lead the selected ones.
    pub fn lead(drone: &str) -> Self {
        Self::verb("lead").with("drone", text(drone))
    }

    /// Make each selected flock this large.
    pub fn resize(size: u32) -> Self {
        Self::verb("resize").with("size", number(size))
    }

    /// Bring in a flock of multirotors at `start`, as soon as there is room.
    pub fn spawn(name: &str, size: u32, start: Place) -> Self {
        let flock = object([("name", text(name)), ("size", number(size)), ("start", start.0)]);
        Self::verb("spawn").with("flock", flock)
    }

    /// Replace the wind. It blows from `from_deg`, clockwise from north.
    pub fn wind(from_deg: f64, speed_mps: f64) -> Self {
        let wind = object([("from_deg", number(from_deg)), ("speed_mps", number(speed_mps))]);
        Self::verb("wind").with("wind", wind)
    }

    /// Take away the zone, effector, pad, tether or fault with this name.
    pub fn remove(name: &str) -> Self {
        Self::verb("remove").with("name", text(name))
    }

    /// Limits the command to these drones. Without it, a command is for everyone.
    pub fn select(self, selection: Selection) -> Self {
        self.with("select", selection.0)
    }

    fn fail(what: &str) -> Self {
        Self::verb("fail").with("what", text(what))
    }

    fn verb(verb: &str) -> Self {
        Self(object([("do", text(verb))]))
    }

    fn with(self, name: &str, value: Value) -> Self {
        Self(with(self.0, name, value))
    }
}

impl Place {
    /// In meters from the mission's origin.
    pub fn local(east_m: f64, north_m: f64) -> Self {
        Self(object([("east_m", number(east_m)), ("north_m", number(north_m))]))
    }

    /// In degrees on WGS 84.
    pub fn lat_lon(lat: f64, lon: f64) -> Self {
        Self(object([("lat", number(lat)), ("lon", number(lon))]))
    }

    /// Its height above the origin. Without it, a waypoint is as high as the one before, and a
    /// command's first Place is midway between the airspace's floor and ceiling.
    pub fn up_m(self, up_m: f64) -> Self {
        Self(with(self.0, "up_m", number(up_m)))
    }

    /// At the mean height that the selected drones have when the command applies. Only
    /// [`Command::goto`] and [`Command::route`] take such a Place.
    pub fn keep_height(self) -> Self {
        Self(with(self.0, "up_m", text("keep")))
    }

    /// On a route, the speed for the leg that ends here.
    pub fn speed_mps(self, speed_mps: f64) -> Self {
        Self(with(self.0, "speed_mps", number(speed_mps)))
    }

    /// On a route, how long drones stop here.
    pub fn wait_s(self, wait_s: f64) -> Self {
        Self(with(self.0, "wait_s", number(wait_s)))
    }

    /// On a route, has drones land under it, stay for [`Self::wait_s`], and take off again.
    pub fn land(self) -> Self {
        Self(with(self.0, "land", Value::Bool(true)))
    }
}

impl Selection {
    /// The flock with this name. An entry's name covers all its copies.
    pub fn flock(name: &str) -> Self {
        Self(object([("flock", text(name))]))
    }

    /// The drones with these ids.
    pub fn drones(ids: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let ids = ids.into_iter().map(|id| text(id.as_ref())).collect();
        Self(object([("drones", Value::List(ids))]))
    }

    /// The group with this id.
    pub fn group(id: u64) -> Self {
        Self(object([("group", number(id))]))
    }

    /// The group that this drone is in.
    pub fn group_of(drone: &str) -> Self {
        Self(object([("group_of", text(drone))]))
    }
}

impl Default for Changes {
    fn default() -> Self {
        Self::new()
    }
}

impl Changes {
    /// No change yet.
    pub fn new() -> Self {
        Self(object([]))
    }

    /// The cruise speed.
    pub fn speed_mps(self, speed_mps: f64) -> Self {
        Self(with(self.0, "speed_mps", number(speed_mps)))
    }

    /// One of a flock's `rules`, such as `cohesion` or `spacing_m`.
    pub fn rule(self, name: &str, value: f64) -> Self {
        let rules = self.0.member("rules").cloned().unwrap_or(object([]));
        Self(with(self.0, "rules", with(rules, name, number(value))))
    }

    /// Any word. Drones flock only with those of the same shape and color.
    pub fn shape(self, shape: &str) -> Self {
        Self(with(self.0, "shape", text(shape)))
    }

    /// Any word.
    pub fn color(self, color: &str) -> Self {
        Self(with(self.0, "color", text(color)))
    }

    /// Whether the drones are willing to flock.
    pub fn flockable(self, flockable: bool) -> Self {
        Self(with(self.0, "flockable", Value::Bool(flockable)))
    }
}

fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    Value::Object(members.map(|(name, value)| (name.into(), value)).into())
}

/// Adds or replaces a member. A value that is no object is left for the reader to refuse.
fn with(mut object: Value, name: &str, value: Value) -> Value {
    if let Value::Object(members) = &mut object {
        members.retain(|(other, _)| other != name);
        members.push((name.into(), value));
    }
    object
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

fn number(number: impl ToString) -> Value {
    Value::Number(number.to_string())
}
