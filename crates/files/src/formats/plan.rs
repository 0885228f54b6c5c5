//! QGroundControl's `.plan`: a mission and a fence. Its coordinates put latitude first.

use swarmtrack_input::{Field, Object, Value, quote};
use swarmtrack_model::mav_cmd::{LAND, WAYPOINT};

use super::mavlink::{self, GLOBAL, Item, Mission, RELATIVE};
use crate::contents::{Contents, Feature, Fence, Position, Source};
use crate::tree::{self, circle, geometry, items, list};

const ITEM_NAMES: &[&str] = &[
    "command",
    "frame",
    "params",
    "coordinate",
    "complexItemType",
    "TransectStyleComplexItem",
    "landCoordinate",
    "landingApproachCoordinate",
    "loiterCoordinate",
    "altitudesAreRelative",
];

pub fn read(plan: &Value) -> Result<Contents, String> {
    let mut mission = Mission::default();
    let fences = tree::read(plan, |root| {
        let plan = root.open_object(&["mission", "geoFence"])?;
        if let Some(field) = plan.get("mission") {
            let own = field.open_object(&["items", "plannedHomePosition"])?;
            mission.home = own.get("plannedHomePosition").and_then(|it| position(&it)).flatten();
            own.require("items")?.each(|item| add_item(&item, &mut mission))?;
        }
        plan.get("geoFence").map_or(Some(Vec::new()), |it| fences(&it))
    })?;
    if plan.member("rallyPoints").is_some_and(|it| !items(it, "points").is_empty()) {
        mission.skip("a rally point", &Source::Path("rallyPoints".into()));
    }
    let mut features = mission.finish(Source::Path("mission".into()))?;
    features.extend(fences);
    Ok(Contents::new("plan", features))
}

/// A parameter that is not set is null.
fn numbers(field: &Field) -> Option<Vec<f64>> {
    field.each(|it| match it.value() {
        Value::Null => Some(f64::NAN),
        _ => it.as_number().or_else(|| it.expected("a number or null")),
    })
}

fn position(field: &Field) -> Option<Option<Position>> {
    let [lat, lon, ..] = numbers(field)?[..] else { return field.fail("must be [lat, lon]") };
    mavlink::position(lat, lon).map_err(|why| field.refuse(why)).ok()
}

/// A position on a fence, as GeoJSON writes it.
fn corner(field: Field) -> Option<Value> {
    position(&field)?.map(Position::flat).or_else(|| field.fail("has no position"))
}

fn add_item(field: &Field, mission: &mut Mission) -> Option<()> {
    let item = field.open_object(ITEM_NAMES)?;
    let source = Source::Path(field.path());
    let mut add = |command, frame, numbers: Vec<f64>| {
        let Ok(parameters) = numbers.try_into() else {
            return field.fail("must have 7 params, or 4 and a coordinate");
        };
        let added = mission.add(&Item { source: source.clone(), command, frame, parameters });
        added.map_err(|why| field.refuse(why.split_once(": ").map_or(&*why, |it| it.1))).ok()
    };
    let Some(kind) = item.get("complexItemType") else {
        let mut parameters = numbers(&item.require("params")?)?;
        // Early versions keep the last three apart.
        if let Some(coordinate) = item.get("coordinate").filter(|_| parameters.len() == 4) {
            parameters.extend(numbers(&coordinate)?);
        }
        let whole = |name| item.require(name)?.whole(0..=u32::from(u16::MAX));
        let command = whole("command")?.try_into().unwrap_or(u16::MAX);
        return add(command, whole("frame")?, parameters);
    };
    if let Some(touchdown) = item.get("landCoordinate") {
        let frame =
            if item.boolean("altitudesAreRelative") == Some(false) { GLOBAL } else { RELATIVE };
        let at = |coordinate: Field| Some([vec![0.0; 4], numbers(&coordinate)?].concat());
        if let Some(approach) =
            item.get("landingApproachCoordinate").or(item.get("loiterCoordinate"))
        {
            add(WAYPOINT, frame, at(approach)?)?;
        }
        return add(LAND, frame, at(touchdown)?);
    }
    // A survey or a corridor scan holds the simple items that it stands for.
    let transects = item.get("TransectStyleComplexItem");
    match transects.filter(|it| !items(it.value(), "Items").is_empty()) {
        Some(transects) => {
            transects
                .open_object(&["Items"])?
                .require("Items")?
                .each(|it| add_item(&it, mission))?;
        }
        None => {
            mission.skip(&format!("{}, which holds no waypoints", quote(kind.text()?)), &source)
        }
    }
    Some(())
}

fn fences(field: &Field) -> Option<Vec<Feature>> {
    let fence = field.open_object(&["polygons", "circles", "polygon"])?;
    let all = |name| fence.get(name).map_or(Some(Vec::new()), |it| it.each(|it| fence_part(&it)));
    let mut parts: Vec<_> = all("polygons")?.into_iter().chain(all("circles")?).collect();
    // The first version has one polygon, which is empty if there is no fence.
    if !items(field.value(), "polygon").is_empty() {
        parts.push(fence_part(field)?);
    }
    Some(parts)
}

fn fence_part(field: &Field) -> Option<Feature> {
    let part = field.open_object(&["inclusion", "polygon", "circle"])?;
    let fence =
        if part.boolean("inclusion") == Some(false) { Fence::Exclusion } else { Fence::Inclusion };
    Some(Feature::of_fence(Source::Path(field.path()), fence, outline(&part)?))
}

fn outline(part: &Object) -> Option<Value> {
    let Some(disk) = part.get("circle") else {
        let corners = part.require("polygon")?.each(corner)?;
        return Some(geometry("Polygon", list([list(corners)])));
    };
    let disk = disk.open_object(&["center", "radius"])?;
    Some(circle(corner(disk.require("center")?)?, disk.require("radius")?.value().clone()))
}
