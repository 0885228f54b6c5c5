//! MAVLink's mission items, which `.plan` and `.waypoints` files both hold, as a route and a fence.

use swarmtrack_model::mav_cmd::*;

use crate::contents::{Feature, Fence, Height, Line, Position, Source, Waypoint};
use crate::tree::{circle, geometry, list, number};

/// The frames of heights above the sea and above home.
pub const GLOBAL: u32 = 0;
pub const RELATIVE: u32 = 3;

/// The common commands that are not flown, for warnings.
const NAMES: &[(u16, &str)] = &[
    (LOITER_TURNS, "the turns of NAV_LOITER_TURNS"),
    (RETURN_TO_LAUNCH, "NAV_RETURN_TO_LAUNCH with no home"),
    (DELAY, "NAV_DELAY"),
    (CONDITION_DELAY, "CONDITION_DELAY"),
    (115, "CONDITION_YAW"),
    (JUMP, "DO_JUMP"),
    (181, "DO_SET_RELAY"),
    (183, "DO_SET_SERVO"),
    (189, "DO_LAND_START"),
    (195, "DO_SET_ROI_LOCATION"),
    (197, "DO_SET_ROI_NONE"),
    (201, "DO_SET_ROI"),
    (203, "DO_DIGICAM_CONTROL"),
    (205, "DO_MOUNT_CONTROL"),
    (206, "DO_SET_CAM_TRIGG_DIST"),
    (530, "SET_CAMERA_MODE"),
    (1000, "DO_GIMBAL_MANAGER_PITCHYAW"),
    (2000, "IMAGE_START_CAPTURE"),
    (2001, "IMAGE_STOP_CAPTURE"),
    (2500, "VIDEO_START_CAPTURE"),
    (2501, "VIDEO_STOP_CAPTURE"),
    (3000, "DO_VTOL_TRANSITION"),
    (5100, "NAV_RALLY_POINT"),
];

#[derive(Clone, Debug)]
pub struct Item {
    pub source: Source,
    pub command: u16,
    pub frame: u32,
    /// The last three are latitude, longitude and height. One that is not set is NaN.
    pub parameters: [f64; 7],
}

impl Item {
    /// `None` means wherever the drone is.
    pub fn position(&self) -> Result<Option<Position>, String> {
        let [.., lat, lon, _] = self.parameters;
        position(lat, lon).map_err(|why| self.source.says(why))
    }

    /// A parameter that is not set counts as 0.
    fn parameter(&self, index: usize) -> f64 {
        Some(self.parameters[index]).filter(|it| !it.is_nan()).unwrap_or_default()
    }

    pub fn height_m(&self) -> f64 {
        self.parameter(6)
    }
}

/// It is `None` if both numbers are 0, or both are not set.
pub fn position(lat: f64, lon: f64) -> Result<Option<Position>, String> {
    match (lat.is_nan(), lon.is_nan()) {
        (true, true) => Ok(None),
        (false, false) => Ok(Some(Position::new(lon, lat)?).filter(|it| *it != Position::ZERO)),
        _ => Err("has only one of latitude and longitude".into()),
    }
}

/// Follows the items of one file.
#[derive(Debug, Default)]
pub struct Mission {
    pub home: Option<Position>,
    line: Line,
    speed_mps: Option<f64>,
    /// The height of a take-off from an unknown place, for a next waypoint that states none.
    takeoff_height: Option<Height>,
    /// Whether it loiters for good, so that later items are never reached.
    has_ended: bool,
    follows_terrain: bool,
    /// The commands that are not flown, each with the first place that has it.
    unflown: Vec<(String, Source)>,
    fences: Vec<Feature>,
    /// The corners so far of a fence's polygon.
    corners: Vec<Position>,
}

impl Mission {
    pub fn add(&mut self, item: &Item) -> Result<(), String> {
        let (first, second) = (item.parameter(0), item.parameter(1));
        match item.command {
            INCLUSION_VERTEX..=EXCLUSION_CIRCLE => self.add_fence(item)?,
            _ if self.has_ended => self.skip("all after NAV_LOITER_UNLIM", &item.source),
            WAYPOINT | SPLINE_WAYPOINT | LOITER_TIME => self.fly_to(item, first.max(0.0))?,
            TAKEOFF | VTOL_TAKEOFF | LOITER_TO_ALTITUDE | LAND | VTOL_LAND => {
                self.fly_to(item, 0.0)?
            }
            LOITER_UNLIMITED => {
                self.fly_to(item, 0.0)?;
                self.has_ended = true;
            }
            LOITER_TURNS => {
                self.fly_to(item, 0.0)?;
                self.skip_command(item);
            }
            RETURN_TO_LAUNCH => match self.home {
                Some(home) => self.push(item, home, None, 0.0),
                None => self.skip_command(item),
            },
            // A negative delay is until a time of day.
            DELAY => match self.line.waypoints.last_mut().filter(|_| first >= 0.0) {
                Some(last) => last.wait_s += first,
                None => self.skip_command(item),
            },
            // The first parameter is 0 or 1 for a speed along the way. -2 is the default speed, and
            // any other that is not above zero is no change.
            CHANGE_SPEED if first <= 1.0 => {
                self.speed_mps = if second > 0.0 {
                    Some(second)
                } else {
                    self.speed_mps.filter(|_| second != -2.0)
                };
            }
            CHANGE_SPEED => self.skip("DO_CHANGE_SPEED for a climb or a descent", &item.source),
            _ => self.skip_command(item),
        }
        Ok(())
    }

    fn fly_to(&mut self, item: &Item, wait_s: f64) -> Result<(), String> {
        let above: fn(f64) -> Height = match item.frame {
            GLOBAL | 5 => Height::Sea,
            RELATIVE | 6 | 10 | 11 => Height::Home,
            frame => {
                self.skip(&format!("a waypoint in frame {frame}"), &item.source);
                return Ok(());
            }
        };
        self.follows_terrain |= matches!(item.frame, 10 | 11);
        // A height of 0 means the present one, and a landing's is that of the ground.
        let height_m = Some(item.height_m()).filter(|it| *it != 0.0 && !lands(item));
        let height = height_m.map(above).or(self.takeoff_height.take());
        let here = self.line.waypoints.last().map(|it| it.position).or(self.home);
        match item.position()?.or(here) {
            Some(position) => self.push(item, position, height, wait_s),
            None => self.takeoff_height = height,
        }
        Ok(())
    }

    fn push(&mut self, item: &Item, position: Position, height: Option<Height>, wait_s: f64) {
        self.line.waypoints.push(Waypoint {
            speed_mps: self.speed_mps,
            wait_s,
            lands: lands(item),
            ..Waypoint::new(item.source.clone(), position, height)
        });
    }

    fn skip_command(&mut self, Item { command, source, .. }: &Item) {
        match NAMES.iter().find(|(number, _)| number == command) {
            Some((_, name)) => self.skip(&format!("{name} ({command})"), source),
            None => self.skip(&format!("command {command}"), source),
        }
    }

    /// Records something that is not flown.
    pub fn skip(&mut self, what: &str, source: &Source) {
        const MAX_KINDS: usize = 100;
        if self.unflown.len() < MAX_KINDS && self.unflown.iter().all(|(known, _)| known != what) {
            self.unflown.push((what.into(), source.clone()));
        }
    }

    /// The first parameter is a circle's radius, or the number of a polygon's corners.
    fn add_fence(&mut self, item: &Item) -> Result<(), String> {
        let (position, first) = (item.position()?.unwrap_or(Position::ZERO), item.parameter(0));
        let outline = if matches!(item.command, INCLUSION_VERTEX | EXCLUSION_VERTEX) {
            self.corners.push(position);
            if (self.corners.len() as f64) < first {
                return Ok(());
            }
            geometry("Polygon", list([list(self.corners.drain(..).map(Position::flat))]))
        } else {
            circle(position.flat(), number(first))
        };
        let is_inclusion = matches!(item.command, INCLUSION_VERTEX | INCLUSION_CIRCLE);
        let fence = if is_inclusion { Fence::Inclusion } else { Fence::Exclusion };
        self.fences.push(Feature::of_fence(item.source.clone(), fence, outline));
        Ok(())
    }

    pub fn finish(mut self, source: Source) -> Result<Vec<Feature>, String> {
        if !self.corners.is_empty() {
            return Err("ends before the last corner of a fence's polygon".into());
        }
        // Each kind is named, since any of them may be what the flight is for.
        if !self.unflown.is_empty() {
            let all: Vec<_> =
                self.unflown.iter().map(|(what, at)| format!("{what}, as in {at}")).collect();
            self.line.warnings.push(format!("items that are not flown: {}", all.join("; ")));
        }
        if self.follows_terrain {
            self.line
                .warnings
                .push("there is no terrain, so heights above it are above home".into());
        }
        self.fences.push(Feature::of_route(source, self.line));
        Ok(self.fences)
    }
}

fn lands(item: &Item) -> bool {
    matches!(item.command, LAND | VTOL_LAND | RETURN_TO_LAUNCH)
}
