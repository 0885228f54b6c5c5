//! The `.waypoints` of Mission Planner and MAVProxy: one MAVLink mission item on each line.

use swarmtrack_input::spells;

use swarmtrack_model::mav_cmd::WAYPOINT;

use super::mavlink::{GLOBAL, Item, Mission};
use crate::contents::{Contents, Source, parse_number};

pub fn is_waypoints(text: &str) -> bool {
    let mut words = text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    ["QGC", "WPL"].iter().all(|word| words.next().is_some_and(|it| spells(it, word)))
}

pub fn read(text: &str) -> Result<Contents, String> {
    let text = text.replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']).map(str::trim).zip(1..);
    let lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    let mut mission = Mission::default();
    for (position, (line, number)) in lines.skip(1).enumerate() {
        let source = Source::line(number);
        let item = item(line, source.clone()).map_err(|why| source.says(why))?;
        // ArduPilot's first item is home. Other autopilots' files begin with a real one.
        let is_home = position == 0 && item.command == WAYPOINT && line.starts_with('0');
        if is_home && (item.frame == GLOBAL || item.height_m() == 0.0) {
            mission.home = item.position()?;
        } else {
            mission.add(&item)?;
        }
    }
    Ok(Contents::new("waypoints", mission.finish(Source::line(1))?))
}

fn item(line: &str, source: Source) -> Result<Item, String> {
    // Columns have tabs or spaces between them, or commas once a spreadsheet has saved them.
    let mut cells: Vec<_> = line.split_whitespace().collect();
    if cells.len() == 1 {
        cells = line.split(if line.contains(';') { ';' } else { ',' }).collect();
    }
    let number = |cell: &&str| if spells(cell, "nan") { Ok(f64::NAN) } else { parse_number(cell) };
    let numbers: Vec<f64> = cells.iter().map(number).collect::<Result<_, _>>()?;
    let [_index, _current, frame, command, p1, p2, p3, p4, lat, lon, height, _continues] =
        numbers[..]
    else {
        return Err(format!("has {} columns, but an item has 12", numbers.len()));
    };
    let parameters = [p1, p2, p3, p4, lat, lon, height];
    Ok(Item { source, command: command as u16, frame: frame as u32, parameters })
}
