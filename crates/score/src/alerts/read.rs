//! Reads a platform's alerts, and finds the mission's own spelling of each name in them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::Read;

use swarmtrack_input::Error;
use swarmtrack_mission::Plan;
use swarmtrack_model::{Action, Roster, Thing, split_number};
use swarmtrack_run::whole_roster;

use super::condition::Condition;
use crate::Settings;
use crate::clock::Time;
use crate::table::{self, Column, Header, Layout, Row, TimeReader};

/// An alert of a known kind.
#[derive(Debug)]
pub(crate) struct AlertRow {
    pub number: u64,
    pub kind: &'static str,
    pub time: Time,
    pub drone: String,
    /// Only for an encounter.
    pub other_drone: Option<String>,
    /// Of the zone or the rule. It is empty for other kinds.
    pub name: String,
}

#[derive(Debug, Default)]
pub(crate) struct AlertFile {
    pub rows: Vec<AlertRow>,
    /// How many alerts had each word that is no kind of event.
    pub unknown_kinds: BTreeMap<String, u64>,
    pub header: Header,
}

/// Finds a name of the mission from another spelling of it.
#[derive(Debug, Default)]
pub(crate) struct Spellings {
    exact: BTreeSet<String>,
    /// By lower case. `None` where two names differ in case alone.
    folded: HashMap<String, Option<String>>,
}

impl Spellings {
    fn of<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let exact: BTreeSet<String> = names.map(Into::into).collect();
        let mut folded = HashMap::new();
        for name in &exact {
            let entry = folded.entry(name.trim().to_lowercase());
            entry.and_modify(|it| *it = None).or_insert_with(|| Some(name.clone()));
        }
        Self { exact, folded }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.exact.contains(name)
    }

    fn find(&self, written: &str) -> Option<&str> {
        let find = |name: &str| {
            let by_case = || self.folded.get(&name.to_lowercase())?.as_ref();
            self.exact.get(name).or_else(by_case).map(String::as_str)
        };
        // Our CSV puts an apostrophe before a name that a spreadsheet would take for a formula.
        find(written).or_else(|| find(written.strip_prefix('\'')?))
    }

    /// The name that is meant. An alert may leave it out where the mission has only one.
    fn resolve(&self, written: &str, column: &str) -> Result<String, String> {
        match (written, self.exact.len()) {
            ("", 1) => Ok(self.exact.first().cloned().unwrap_or_default()),
            ("", 2..) => Err(format!("{column} is missing, and the mission has several")),
            _ => Ok(self.find(written).unwrap_or(written).into()),
        }
    }
}

/// The names that a mission has at any time.
#[derive(Debug)]
pub(crate) struct MissionNames {
    roster: Roster,
    ids: Spellings,
    entries: Spellings,
    pub zones: Spellings,
    pub rules: Spellings,
}

impl MissionNames {
    pub fn of(plan: &Plan) -> Self {
        let roster = whole_roster(plan);
        let added = plan.commands.iter().flat_map(|it| match &it.command.action {
            Action::Add(things) => things.as_slice(),
            _ => &[],
        });
        let zones =
            plan.scenario.things.iter().chain(added).filter(|it| matches!(it, Thing::Zone(_)));
        Self {
            ids: Spellings::of(roster.entries().iter().flat_map(|it| &it.ids).map(String::as_str)),
            entries: Spellings::of(roster.entries().iter().map(|it| it.name.as_str())),
            zones: Spellings::of(zones.map(Thing::name)),
            rules: Spellings::of(plan.proximity.iter().map(|it| it.name.as_str())),
            roster,
        }
    }

    fn drone(&self, written: &str) -> String {
        if self.roster.find_drone(written).is_some() {
            return written.into();
        }
        // A derived name is its entry's, then perhaps its copy's number, and then its own.
        let stems = std::iter::successors(Some(written), |it| Some(split_number(it)?.0));
        let respell =
            |stem: &str| Some(self.entries.find(stem)?.to_owned() + &written[stem.len()..]);
        let derived = || {
            stems
                .skip(1)
                .take(2)
                .filter_map(respell)
                .find(|it| self.roster.find_drone(it).is_some())
        };
        self.ids.find(written).map(Into::into).or_else(derived).unwrap_or_else(|| written.into())
    }
}

pub(crate) fn read(
    source: impl Read,
    names: &MissionNames,
    settings: &Settings,
    times: &mut TimeReader,
) -> Result<AlertFile, Error> {
    let required = &[Column::Kind, Column::Drone];
    let layout = Layout { path: "alerts", required, renamed: &settings.columns };
    let (mut rows, mut unknown_kinds) = (Vec::new(), BTreeMap::new());
    let header = table::read(source, &layout, &mut |row| {
        let time = row.time(times)?.ok_or("has no time")?;
        match (row.text(Column::Kind), settings.kind_of(row.text(Column::Kind))) {
            (_, Some(kind)) => rows.push(read_row(row, kind, time, names)?),
            ("", None) => return Err("has no kind".into()),
            (word, None) => *unknown_kinds.entry(word.to_owned()).or_default() += 1,
        }
        Ok(())
    })?;
    Ok(AlertFile { rows, unknown_kinds, header })
}

fn read_row(
    row: &Row,
    kind: &'static str,
    time: Time,
    names: &MissionNames,
) -> Result<AlertRow, String> {
    // Many platforms have one column for a zone and a rule alike.
    let either = |columns: [Column; 2]| {
        columns.map(|it| row.text(it)).into_iter().find(|it| !it.is_empty()).unwrap_or_default()
    };
    let (other_drone, name) = match Condition::of(kind).0 {
        Condition::InZone => {
            (None, names.zones.resolve(either([Column::Zone, Column::Name]), "zone")?)
        }
        Condition::TooClose => match row.text(Column::OtherDrone) {
            "" => return Err(format!("{kind} needs other_drone")),
            other => {
                let rule = either([Column::Name, Column::Zone]);
                (Some(names.drone(other)), names.rules.resolve(rule, "the proximity rule's name")?)
            }
        },
        _ => (None, String::new()),
    };
    let drone = names.drone(row.text(Column::Drone));
    Ok(AlertRow { number: row.number, kind, time, drone, other_drone, name })
}
