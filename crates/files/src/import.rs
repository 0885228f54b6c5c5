//! One file, as the parts of a mission that it can stand for.

use serde::Serialize;
use serde_json::Value as Json;
use swarmtrack_input::{self as input, Error, Problem, Reading, Value};
use swarmtrack_mission::{Area, check_route, standalone_area, to_json};

use crate::contents::{Body, Contents, Extract, Fence};
use crate::flyer::Flyer;
use crate::sources::locate;
use crate::tree::summarize;
use crate::{area, formats, route};

/// What a file holds. At least one of the three parts is there.
#[derive(Debug, Serialize)]
pub struct Import {
    /// One of [`crate::FORMATS`].
    pub format: &'static str,
    /// For a zone.
    pub area: Option<Area>,
    /// A fence's inclusion shapes.
    pub boundary: Option<Area>,
    /// For a flock.
    pub route: Option<Json>,
    /// What was not read, or may not be what was meant.
    pub warnings: Vec<String>,
}

/// Reads a file's bytes. `parameters` may have `name` and `index`, and an archive may unpack to
/// `max_unpacked_bytes`.
pub fn import(
    bytes: &[u8],
    parameters: &Value,
    mut max_unpacked_bytes: u64,
) -> Result<Import, Error> {
    let choice = input::read(parameters, |root| {
        let object = root.object(&["name", "index"])?;
        let name = object.get("name").and_then(|it| it.text()).map(String::from);
        Some((name, object.whole("index", 0..=u32::MAX as usize)))
    });
    let (name, index) = choice?.value;
    let invalid =
        |path: &str, message| Error::Invalid(vec![Problem { path: path.into(), message }]);
    let refuse = |path, why: String| invalid(path, format!("the file {why}"));
    let Contents { format, mut body, mut warnings } = formats::read(bytes, &mut max_unpacked_bytes)
        .map_err(|why| invalid("", format!("the file: {why}")))?;
    if let Some(name) = name {
        area::keep_named(&mut body, &name, None).map_err(|why| refuse("name", why))?;
    }
    let line = match route::extract(&body, index, Flyer::default()) {
        Ok(None) if index.is_some() => return Err(refuse("index", "has no line".into())),
        Err(why) if index.is_some() => return Err(refuse("index", why)),
        line => line.transpose(),
    };
    let has_lines = line.is_some();
    let (zone, boundary) = match body {
        Body::Features(features) => {
            let (inclusions, others) =
                features.into_iter().partition(|it| it.fence == Some(Fence::Inclusion));
            let zone = area::of_features(others, Fence::Exclusion);
            (zone.ok(), area::of_features(inclusions, Fence::Inclusion).ok())
        }
        geojson => (area::extract(geojson, Fence::Exclusion).ok(), None),
    };

    let route = line.map(|line| {
        check(line?, |tree| {
            check_route(tree).map(|it| Reading { value: to_json(tree), warnings: it.warnings })
        })
    });
    let [zone, boundary] = [zone, boundary].map(|it| it.map(|it| check(it, standalone_area)));
    // The open line of a route is no failed zone.
    let zone = zone.filter(|it| {
        !(has_lines && it.as_ref().is_err_and(|why| why.starts_with("has no polygon")))
    });
    let import = Import {
        format,
        area: part("area", zone, &mut warnings),
        boundary: part("boundary", boundary, &mut warnings),
        route: part("route", route, &mut warnings),
        warnings,
    };
    if import.area.is_some() || import.boundary.is_some() || import.route.is_some() {
        return Ok(import);
    }
    let reasons = [vec!["gives no zone, fence or route".into()], import.warnings].concat();
    Err(refuse("", reasons.join("; ")))
}

/// Has the mission's reader judge an extract, and words what it says in the file's terms.
fn check<T>(
    Extract { tree, sources, warnings }: Extract,
    reader: impl FnOnce(&Value) -> Result<Reading<T>, Error>,
) -> Result<Reading<T>, String> {
    match reader(&tree) {
        Ok(reading) => {
            let reword = |warning: String| {
                let located = warning.split_once(": ").filter(|(path, _)| !path.contains(' '));
                located
                    .and_then(|(path, message)| locate(&sources, path, message))
                    .unwrap_or(warning)
            };
            let own = reading.warnings.into_iter().map(reword);
            Ok(Reading {
                value: reading.value,
                warnings: warnings.into_iter().chain(own).collect(),
            })
        }
        Err(Error::Invalid(problems)) => {
            let reword = |it: Problem| match locate(&sources, &it.path, &it.message) {
                Some(message) => Problem { path: String::new(), message },
                None => it,
            };
            Err(summarize(Error::Invalid(problems.into_iter().map(reword).collect())))
        }
        Err(syntax) => Err(summarize(syntax)),
    }
}

/// A part that cannot be read is left out with a warning, since another may be the one wanted.
fn part<T>(
    name: &str,
    outcome: Option<Result<Reading<T>, String>>,
    warnings: &mut Vec<String>,
) -> Option<T> {
    let (value, own) = match outcome? {
        Ok(Reading { value, warnings }) => (Some(value), warnings),
        Err(why) => (None, vec![why]),
    };
    warnings.extend(own.iter().map(|it| format!("{name}: {it}")));
    value
}
