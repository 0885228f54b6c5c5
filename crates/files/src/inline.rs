//! Puts the files that a mission names into it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use swarmtrack_input::{self as input, Error, Field, Value, spells};

use crate::contents::{Body, Contents, Extract, Fence};
use crate::flyer::Flyer;
use crate::formats::{self, geojson};
use crate::tree::text_of;
use crate::{Sources, area, route};

/// For all the files of one mission together, with what their archives unpack to. In memory they
/// take about ten times as much.
const MAX_BYTES: u64 = 256 << 20;

/// What a file stands for.
#[derive(Clone, Copy, Debug)]
enum Wanted {
    /// An Area or a Place, and which parts of a fence make it.
    Area(Fence),
    Route(Flyer),
}

/// Replaces each `{"file": path}` that stands for an Area or a route. Paths start from `folder`.
pub fn inline(mut mission: Value, folder: &Path) -> Result<(Value, Sources), Error> {
    let mut loader = Loader {
        mission: &mission,
        folder,
        bytes_left: MAX_BYTES,
        loaded: Vec::new(),
        sources: Sources::default(),
    };
    input::read(&mission, |root| {
        loader.search(&root, false, &mut Vec::new());
        Some(())
    })?;
    let Loader { loaded, sources, .. } = loader;
    for (steps, contents) in loaded {
        *steps.into_iter().fold(&mut mission, child_mut) = contents;
    }
    Ok((mission, sources))
}

fn child_mut(value: &mut Value, index: usize) -> &mut Value {
    match value {
        Value::List(items) => &mut items[index],
        Value::Object(members) => &mut members[index].1,
        scalar => scalar,
    }
}

struct Loader<'p> {
    mission: &'p Value,
    folder: &'p Path,
    bytes_left: u64,
    /// The contents of each file, and the way from the root to its place.
    loaded: Vec<(Vec<usize>, Value)>,
    sources: Sources,
}

impl Loader<'_> {
    fn search(&mut self, field: &Field, is_zone: bool, steps: &mut Vec<usize>) {
        let children: Vec<(Option<&str>, Field)> = match field.value() {
            Value::List(_) => field.list().into_iter().flatten().map(|item| (None, item)).collect(),
            Value::Object(members) => {
                members.iter().map(|(key, value)| (Some(&**key), field.child(key, value))).collect()
            }
            _ => return,
        };
        for (index, (key, child)) in children.into_iter().enumerate() {
            let is = |name| key.is_some_and(|key| spells(key, name));
            steps.push(index);
            if !["route", "area", "boundary", "start", "home", "to"].into_iter().any(is) {
                // The user's own properties are not the mission's to interpret.
                if !is("properties") {
                    self.search(&child, is_zone || is("zones") || is("zone"), steps);
                }
            } else if names_a_file(child.value()) {
                let wanted = match is_zone {
                    _ if is("route") => Wanted::Route(Flyer::of(field.value(), self.mission)),
                    true => Wanted::Area(Fence::Exclusion),
                    false => Wanted::Area(Fence::Inclusion),
                };
                let contents = self.load(&child, wanted, field.value());
                self.loaded.extend(contents.map(|contents| (steps.clone(), contents)));
            }
            steps.pop();
        }
    }

    /// `owner` is the zone, the flock or the command that has the field.
    fn load(&mut self, field: &Field, wanted: Wanted, owner: &Value) -> Option<Value> {
        let object = field.object(&["file", "name", "index"])?;
        let name = object.get("name").and_then(|name| name.text());
        let index = object.whole("index", 0..=u32::MAX as usize);
        if let (Some(_), Wanted::Area(_)) = (index, wanted) {
            object.at("index").refuse("chooses the line of a route; choose outlines by name");
        }
        let file = object.require("file")?;
        let path = self.folder.join(file.text()?);
        let shown = path.display().to_string().replace(char::is_control, "?");
        match self.read(&path).and_then(|contents| extract(contents, wanted, name, index, owner)) {
            Ok(Extract { tree, sources, warnings }) => {
                self.sources.add(&field.path(), shown, sources, &warnings);
                Some(tree)
            }
            Err(why) => file.fail(format_args!("{shown}: {why}")),
        }
    }

    fn read(&mut self, path: &Path) -> Result<Contents, String> {
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|it| it.take(self.bytes_left + 1).read_to_end(&mut bytes));
        let count = read.map_err(|error| format!("cannot be read: {error}"))?;
        self.bytes_left = self.bytes_left.checked_sub(count as u64).ok_or_else(|| {
            format!("takes the mission's files past {} MiB; crop it to the area", MAX_BYTES >> 20)
        })?;
        formats::read(&bytes, &mut self.bytes_left)
    }
}

fn names_a_file(value: &Value) -> bool {
    value.member("file").is_some() && value.member("type").is_none()
}

fn extract(
    Contents { mut body, warnings, .. }: Contents,
    wanted: Wanted,
    name: Option<&str>,
    index: Option<usize>,
    owner: &Value,
) -> Result<Extract, String> {
    if let Some(name) = name {
        let key = owner.member("from_file").and_then(|it| text_of(it, "name"));
        area::keep_named(&mut body, name, key)?;
    }
    let extract = match (wanted, body) {
        (Wanted::Area(fence), body) => area::extract(body, fence),
        (Wanted::Route(_), Body::GeoJson(tree))
            if index.is_none() && geojson::has_one_line(&tree) =>
        {
            Ok(Extract { tree, sources: Vec::new(), warnings: Vec::new() })
        }
        (Wanted::Route(flyer), body) => route::extract(&body, index, flyer)?
            .ok_or_else(|| "has no line to use as a route".into()),
    };
    // What was not read, such as a link, may be why nothing was found.
    match extract {
        Ok(extract) => Ok(Extract { warnings: [warnings, extract.warnings].concat(), ..extract }),
        Err(why) => Err([vec![why], warnings].concat().join("; ")),
    }
}
