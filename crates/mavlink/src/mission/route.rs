//! Turns a stored mission into the command `route`.

use serde_json::{Value as Json, json};

use crate::actions::Action;
use crate::autopilot::Mode;
use crate::commands::{
    CHANGE_SPEED, DEFAULT_SPEED, LAND, LOITER_UNLIMITED, RETURN_TO_LAUNCH, TAKEOFF,
};
use crate::places::Datum;
use crate::request::Command;
use crate::vehicle::{Context, Vehicle};

const WAYPOINT: u16 = 16;
const LOITER_TIME: u16 = 19;
const SPLINE_WAYPOINT: u16 = 82;
const DELAY: u16 = 93;
const LAST_NAVIGATION: u16 = 95;
const CONDITION_DELAY: u16 = 112;
const JUMP: u16 = 177;

/// What an item is to the flight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Waypoint(Datum),
    Wait,
    Speed,
    Return,
    /// It works a camera or the like, and changes no flight.
    Skipped,
}

impl Role {
    /// Refuses an item without which the flight would be another.
    pub fn of(item: &Command) -> Result<Self, String> {
        match item.number {
            WAYPOINT | SPLINE_WAYPOINT | LOITER_TIME | LOITER_UNLIMITED | TAKEOFF | LAND => {
                item.position()?;
                item.frame.map_or(Ok(Datum::Sea), Datum::of).map(Self::Waypoint)
            }
            DELAY | CONDITION_DELAY if item.parameters[0] >= 0.0 => Ok(Self::Wait),
            CHANGE_SPEED if item.parameters[0] <= 1.0 => Ok(Self::Speed),
            RETURN_TO_LAUNCH => Ok(Self::Return),
            number @ (..=LAST_NAVIGATION | JUMP) => Err(format!("command {number} is not flown")),
            _ => Ok(Self::Skipped),
        }
    }
}

impl Vehicle {
    /// The action that flies the stored items from `first` on.
    pub(super) fn route_from(&self, first: usize, context: &Context) -> Result<Action, String> {
        let mut action = Action::new(Json::Null, Some(Mode::Mission));
        let (mut route, mut at_end, mut speed_mps) = (Vec::<Json>::new(), "hold", None);
        let mut position = self.position(context);
        for (seq, item) in
            self.mission.items.iter().enumerate().skip(context.autopilot.first_item())
        {
            let item = Command::of_item(item);
            let [wait_s, new_mps, ..] = item.parameters;
            match Role::of(&item)? {
                // A speed holds for all that follows, so one before `first` counts too.
                Role::Speed if new_mps > 0.0 => speed_mps = Some(new_mps),
                Role::Speed if new_mps == DEFAULT_SPEED => speed_mps = None,
                Role::Speed | Role::Skipped => {}
                _ if seq < first => {}
                Role::Waypoint(datum) => {
                    position = item.position()?.unwrap_or(position);
                    let mut waypoint =
                        json!({"lat": position[0], "lon": position[1], "speed_mps": speed_mps});
                    // Without a height, it keeps that of the waypoint before.
                    match item
                        .height_m()
                        .map(|height_m| self.up_m((height_m, datum), position, context))
                    {
                        Some(up_m) if item.number == TAKEOFF => {
                            let (up_m, notice) = self.takeoff_height(up_m, context);
                            waypoint["up_m"] = up_m.into();
                            action.notices.extend(notice.filter(|_| action.notices.is_empty()));
                        }
                        Some(up_m) if item.number != LAND => waypoint["up_m"] = up_m.into(),
                        _ if route.is_empty() => waypoint["up_m"] = "keep".into(),
                        _ => {}
                    }
                    if matches!(item.number, WAYPOINT | SPLINE_WAYPOINT | LOITER_TIME)
                        && wait_s > 0.0
                    {
                        waypoint["wait_s"] = wait_s.into();
                    }
                    at_end = if item.number == LAND { "land" } else { "hold" };
                    if item.number == LAND {
                        waypoint["land"] = true.into();
                    }
                    route.push(waypoint);
                    action.next_items.push(seq);
                    if item.number == LOITER_UNLIMITED {
                        break;
                    }
                }
                Role::Wait => match route.last_mut() {
                    Some(last) => {
                        last["wait_s"] = (last["wait_s"].as_f64().unwrap_or(0.0) + wait_s).into()
                    }
                    None => action
                        .notices
                        .push(format!("Item {seq} is skipped: no waypoint is before it")),
                },
                Role::Return if route.is_empty() => return Ok(self.return_home(context)),
                Role::Return => {
                    at_end = "return";
                    break;
                }
            }
        }
        if route.is_empty() {
            let first = first.max(context.autopilot.first_item());
            return Err(format!("The mission has no waypoint from item {first} on"));
        }
        action.next_items.push(self.mission.items.len());
        action.command = json!({"do": "route", "route": route, "at_end": at_end});
        Ok(action)
    }
}
