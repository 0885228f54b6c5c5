//! Turns a stored mission into the command `route`.

use serde_json::{Value as Json, json};
use swarmtrack_model::mav_cmd::*;

use crate::actions::Action;
use crate::autopilot::Mode;
use crate::commands::DEFAULT_SPEED;
use crate::places::Datum;
use crate::request::Command;
use crate::vehicle::{Context, Vehicle};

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
                    let notices = &mut action.notices;
                    let mut waypoint = self.waypoint(&item, (position, datum), notices, context);
                    waypoint["speed_mps"] = speed_mps.into();
                    // Without a height, it keeps that of the waypoint before.
                    if route.is_empty() && waypoint.get("up_m").is_none() {
                        waypoint["up_m"] = "keep".into();
                    }
                    at_end = if item.number == LAND { "land" } else { "hold" };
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

    /// The waypoint for one item. A take-off to another height than it asks for adds a notice.
    fn waypoint(
        &self,
        item: &Command,
        (position, datum): ([f64; 2], Datum),
        notices: &mut Vec<String>,
        context: &Context,
    ) -> Json {
        let mut waypoint = json!({"lat": position[0], "lon": position[1]});
        let up_m = item.height_m().map(|height_m| self.up_m((height_m, datum), position, context));
        match (item.number, up_m) {
            (LAND, _) => waypoint["land"] = true.into(),
            (TAKEOFF, Some(up_m)) => {
                let (up_m, notice) = self.takeoff_height(up_m, context);
                waypoint["up_m"] = up_m.into();
                notices.extend(notice.filter(|_| notices.is_empty()));
            }
            (_, Some(up_m)) => waypoint["up_m"] = up_m.into(),
            (_, None) => {}
        }
        let wait_s = item.parameters[0];
        if matches!(item.number, WAYPOINT | SPLINE_WAYPOINT | LOITER_TIME) && wait_s > 0.0 {
            waypoint["wait_s"] = wait_s.into();
        }
        waypoint
    }
}
