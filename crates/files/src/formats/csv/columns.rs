//! What the columns of a table hold, by the words in its header.

use csv::StringRecord;
use swarmtrack_input::quote;

use crate::contents::Height;

const LATITUDE: &[&str] = &["lat", "latitude", "latitud", "latitudine", "breite", "breitengrad"];
const LONGITUDE: &[&str] =
    &["lon", "lng", "long", "longitude", "longitud", "longitudine", "länge", "längengrad"];
const HEIGHT: &[&str] =
    &["alt", "altitude", "altitud", "height", "ele", "elev", "elevation", "höhe", "up", "z"];

/// Words for something other than the drone, or for a value about the column's own.
const OF_ANOTHER: &[&str] =
    &["home", "poi", "target", "rc", "mode", "max", "min", "error", "accuracy", "vertical"];
const ABOVE_HOME: &[&str] = &["agl", "takeoff", "relative", "rel"];
const ABOVE_SEA: &[&str] = &["msl", "amsl", "asl", "sea", "sealevel"];

/// Each unit's words, and its size in meters or meters per second. The first that fits counts.
const LENGTHS: &[(&[&str], f64)] =
    &[(&["ft", "feet"], 0.3048), (&["km"], 1000.0), (&["nm"], 1852.0)];
const SPEEDS: &[(&[&str], f64)] = &[
    (&["km", "kmh", "kph"], 1.0 / 3.6),
    (&["mph"], 0.44704),
    (&["kt", "kts", "knots"], 1852.0 / 3600.0),
    (&["ft", "fps"], 0.3048),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Column {
    pub index: usize,
    /// Turns its numbers into degrees, meters and seconds.
    pub scale: f64,
}

#[derive(Debug)]
pub struct Columns {
    pub lat: Column,
    pub lon: Column,
    pub height: Option<Column>,
    pub above: fn(f64) -> Height,
    pub speed: Option<Column>,
    /// Whether a row's speed is for the leg that starts there, as in Litchi's missions.
    pub speed_is_onward: bool,
    pub wait: Option<Column>,
    /// Litchi's pairs of a kind of action and its parameter. The kind 0 is a wait.
    pub actions: Vec<(Column, Column)>,
    /// Splits the rows into lines.
    pub drone: Option<Column>,
    pub radius: Option<Column>,
    /// The name of a row's circle.
    pub name: Option<Column>,
    pub warnings: Vec<String>,
}

impl Columns {
    /// It is `None` if this row is not a header with latitude and longitude.
    pub fn find(header: &StringRecord) -> Result<Option<Self>, String> {
        let titles = Titles { header, words: header.iter().map(words).collect() };
        let (Some(lat), Some(lon)) = (titles.best(LATITUDE)?, titles.best(LONGITUDE)?) else {
            return Ok(None);
        };
        // With the wrong delimiter, the whole header is one cell.
        if lat == lon {
            return Ok(None);
        }
        let is_ours = ["alt_m", "flock", "time"].iter().all(|it| titles.exact(it).is_some());
        let is_litchi = titles.best(&["curvesize"])?.is_some();
        let is_log = (0..header.len()).any(|it| {
            titles.has(it, &["time", "timestamp", "datetime"])
                && !titles.has(it, &["wait", "hold", "hover", "photo"])
        });
        let height = if is_ours { titles.exact("alt_m") } else { titles.best(HEIGHT)? };
        let above = match height {
            _ if is_ours => Height::Ellipsoid,
            Some(column) if titles.has(column.index, ABOVE_SEA) => Height::Sea,
            _ => Height::Home,
        };
        // A log's speed is that of a moment, and not one to fly a leg at.
        let speed = match titles.exact("leg_speed_mps") {
            None if !is_log => titles.best(&["speed"])?,
            leg_speed => leg_speed,
        };
        let action = |number| {
            let parameter = titles.exact(&format!("actionparam{number}"))?;
            Some((
                titles.exact(&format!("actiontype{number}"))?,
                Column { scale: 0.001, ..parameter },
            ))
        };
        let is_height = |index| titles.has(index, HEIGHT) && !titles.has(index, OF_ANOTHER);
        let others = (0..header.len()).filter(|it| is_height(*it) && !is_ours).count() > 1;
        let warning = height.filter(|_| others).map(|column| {
            format!(
                "it has several columns of heights, and {} is flown",
                quote(&header[column.index])
            )
        });
        Ok(Some(Self {
            lat,
            lon,
            height: height.map(|it| titles.scaled(it, LENGTHS)),
            above,
            speed: speed.map(|it| titles.scaled(it, SPEEDS)),
            speed_is_onward: is_litchi,
            wait: titles.best(&["wait"])?,
            actions: (1..=15).filter_map(action).collect(),
            drone: ["drone", "drone_id", "flock"].iter().find_map(|it| titles.exact(it)),
            radius: titles
                .best(&["radius"])?
                .filter(|_| !is_ours)
                .map(|it| titles.scaled(it, LENGTHS)),
            name: titles.exact("name"),
            warnings: Vec::from_iter(warning),
        }))
    }
}

struct Titles<'h> {
    header: &'h StringRecord,
    words: Vec<Vec<String>>,
}

impl Titles<'_> {
    fn has(&self, index: usize, any: &[&str]) -> bool {
        self.words[index].iter().any(|word| any.contains(&&**word))
    }

    fn exact(&self, title: &str) -> Option<Column> {
        let wanted = words(title);
        self.words.iter().position(|own| *own == wanted).map(|index| Column { index, scale: 1.0 })
    }

    /// The column with one of these words: a height above home first, and then the plainest title.
    fn best(&self, any: &[&str]) -> Result<Option<Column>, String> {
        /// A longer cell is a sentence, such as a title above the table.
        const MAX_WORDS: usize = 6;
        let all = 0..self.words.len();
        let fits = |it: &usize| {
            self.has(*it, any) && !self.has(*it, OF_ANOTHER) && self.words[*it].len() <= MAX_WORDS
        };
        let rank =
            |it: &usize| (any == HEIGHT && !self.has(*it, ABOVE_HOME), self.words[*it].len());
        let Some(index) = all.clone().filter(fits).min_by_key(rank) else { return Ok(None) };
        if all.filter(|it| self.words[*it] == self.words[index]).count() > 1 {
            return Err(format!("has two columns named {}; keep one", quote(&self.header[index])));
        }
        Ok(Some(Column { index, scale: 1.0 }))
    }

    fn scaled(&self, column: Column, units: &[(&[&str], f64)]) -> Column {
        let unit = units.iter().find(|(words, _)| self.has(column.index, words));
        Column { scale: unit.map_or(1.0, |(_, scale)| *scale), ..column }
    }
}

/// The words of a title in lower case: `gpsLatitude (deg)` has `gps`, `latitude` and `deg`.
fn words(title: &str) -> Vec<String> {
    let (mut spaced, mut was_lower) = (String::new(), false);
    for character in title.chars() {
        if was_lower && character.is_uppercase() {
            spaced.push(' ');
        }
        was_lower = character.is_lowercase();
        spaced.extend(character.to_lowercase());
    }
    let words = spaced.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    words.map(String::from).collect()
}
