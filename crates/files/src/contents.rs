//! The shape that every format is read into.

use std::fmt;
use std::rc::Rc;

use swarmtrack_input::{Tally, Value, quote};

use crate::tree::{geometry, list, number, object, text};

/// What a file holds.
#[derive(Debug)]
pub struct Contents {
    /// One of [`crate::FORMATS`].
    pub format: &'static str,
    pub body: Body,
    /// What concerns any use of the file.
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub enum Body {
    /// A mission takes it as it is, and its paths are then the file's own.
    GeoJson(Value),
    Features(Vec<Feature>),
}

impl Contents {
    pub fn new(format: &'static str, features: Vec<Feature>) -> Self {
        Self { format, body: Body::Features(features), warnings: Vec::new() }
    }
}

/// Where something is, in the file's own words.
#[derive(Clone, Debug)]
pub enum Source {
    /// Such as `trkpt at line 12`. The words end with the space before the number.
    Numbered(&'static str, usize),
    /// A path in JSON.
    Path(String),
}

impl Source {
    pub fn line(number: usize) -> Self {
        Self::Numbered("line ", number)
    }

    /// A message about what is here.
    pub fn says(&self, message: impl fmt::Display) -> String {
        format!("{self}: {message}")
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numbered(words, number) => write!(f, "{words}{number}"),
            Self::Path(path) => f.write_str(path),
        }
    }
}

/// A Placemark, a track, a published zone or a part of a fence.
#[derive(Debug)]
pub struct Feature {
    pub source: Source,
    /// A GeoJSON Feature with only its properties.
    pub head: Value,
    /// GeoJSON geometries, for an Area.
    pub geometries: Vec<Value>,
    /// For a route.
    pub lines: Vec<Line>,
    /// Set for a part of a fence.
    pub fence: Option<Fence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fence {
    /// Drones stay inside it.
    Inclusion,
    Exclusion,
}

impl Feature {
    pub fn new(source: Source, properties: Value) -> Self {
        let head = object([("type", text("Feature")), ("properties", properties)]);
        Self { source, head, geometries: Vec::new(), lines: Vec::new(), fence: None }
    }

    pub fn named(source: Source, name: Option<&str>) -> Self {
        Self::new(source, object(name.map(|name| ("name", text(name)))))
    }

    /// A Feature that is only flown.
    pub fn of_route(source: Source, line: Line) -> Self {
        Self { lines: vec![line], ..Self::named(source, None) }
    }

    /// A line that is also an outline if it is closed.
    pub fn of_line(source: Source, name: Option<&str>, line: Line) -> Self {
        let positions = list(line.waypoints.iter().map(|it| it.position.flat()));
        let geometries = vec![geometry("LineString", positions)];
        Self { geometries, lines: vec![line], ..Self::named(source, name) }
    }

    pub fn of_fence(source: Source, fence: Fence, outline: Value) -> Self {
        Self { geometries: vec![outline], fence: Some(fence), ..Self::named(source, None) }
    }
}

/// In degrees, unless its [`Line`] has a `crs`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub lon: f64,
    pub lat: f64,
}

impl Position {
    /// What a receiver with no fix reports, and what an autopilot takes for "here".
    pub const ZERO: Self = Self { lon: 0.0, lat: 0.0 };

    pub fn new(lon: f64, lat: f64) -> Result<Self, String> {
        if lat.abs() > 180.0 || lon.abs() > 360.0 {
            Err(format!(
                "latitude {lat} and longitude {lon} are not degrees; convert them to WGS 84"
            ))
        } else if lat.abs() > 90.0 {
            Err(format!("{lat} is not a latitude; are latitude and longitude swapped?"))
        } else {
            Ok(Self { lon, lat })
        }
    }

    /// As GeoJSON writes it, with no height.
    pub fn flat(self) -> Value {
        list([self.lon, self.lat].map(number))
    }
}

/// Reads a finite number with a decimal point.
pub fn parse_number(text: &str) -> Result<f64, String> {
    let number = text.trim().replace('−', "-").parse().ok().filter(|it: &f64| it.is_finite());
    number.ok_or_else(|| {
        let hint = if text.contains(',') { "; write a decimal point, not a comma" } else { "" };
        format!("{} is not a number{hint}", quote(text.trim()))
    })
}

/// In meters above something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Height {
    /// Above the flock's ground.
    Home(f64),
    /// There is no terrain, so this is above the origin.
    Terrain(f64),
    Sea(f64),
    Ellipsoid(f64),
}

#[derive(Clone, Debug)]
pub struct Waypoint {
    pub source: Source,
    pub position: Position,
    /// Without one, it keeps that of the waypoint before.
    pub height: Option<Height>,
    /// For the leg that ends here.
    pub speed_mps: Option<f64>,
    pub wait_s: f64,
    pub lands: bool,
}

impl Waypoint {
    pub fn new(source: Source, position: Position, height: Option<Height>) -> Self {
        Self { source, position, height, speed_mps: None, wait_s: 0.0, lands: false }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub waypoints: Vec<Waypoint>,
    /// GeoJSON's member of that name.
    pub crs: Option<Rc<Value>>,
    /// What concerns only a flight along it.
    pub warnings: Vec<String>,
}

impl Line {
    /// A line from a drawing tool, which fills heights with zeros.
    pub fn drawn(mut waypoints: Vec<Waypoint>) -> Self {
        use Height::{Ellipsoid, Home, Sea, Terrain};
        let is_zero = |(Home(m) | Terrain(m) | Sea(m) | Ellipsoid(m))| m == 0.0;
        if waypoints.iter().all(|it| it.height.is_none_or(is_zero)) {
            waypoints.iter_mut().for_each(|it| it.height = None);
        }
        Self { waypoints, ..Self::default() }
    }

    /// A line from a receiver's log. `skipped` names its points that have no position. Those at
    /// zero have none either, unless the line really passes there.
    pub fn recorded(mut waypoints: Vec<Waypoint>, mut skipped: Tally) -> Self {
        let is_zero = |it: &Waypoint| it.position == Position::ZERO;
        let is_near_zero = |it: &Waypoint| it.position.lon.abs().max(it.position.lat.abs()) < 1.0;
        if !waypoints.iter().any(|it| is_near_zero(it) && !is_zero(it))
            && !waypoints.iter().all(is_zero)
        {
            waypoints.extract_if(.., |it| is_zero(it)).for_each(|it| skipped.add(it.source));
        }
        let warning = skipped.any().map(|all| format!("points with no fix are skipped ({all})"));
        Self { warnings: Vec::from_iter(warning), ..Self::drawn(waypoints) }
    }
}

/// The part of a mission that a file stands for.
#[derive(Debug)]
pub struct Extract {
    pub tree: Value,
    /// Where each Feature or Place of the tree came from. It is empty for a file's own GeoJSON.
    pub sources: Vec<Source>,
    pub warnings: Vec<String>,
}
