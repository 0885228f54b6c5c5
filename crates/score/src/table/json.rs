//! JSON: a list of objects, an object on each line, or a list inside one object, as in GeoJSON.
//! Only one object is held at a time.

use std::borrow::Cow;
use std::fmt;
use std::io::{BufReader, Read};

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Map, Value};

use super::{Column, Header, Layout, Row, Rows, plain_word};

/// A top-level object that has a list under one of these names only wraps the rows.
const WRAPPERS: [&str; 7] = ["alerts", "tracks", "features", "events", "data", "items", "results"];

type Members<'a> = Vec<(Cow<'a, str>, &'a Value)>;

struct Objects<'a, 'b> {
    layout: &'a Layout<'a>,
    rows: &'a mut Rows<'b>,
    count: u64,
    /// The names of the last object's members, which the next one probably shares.
    headings: Vec<String>,
    header: Header,
    /// The columns that any object has had.
    found: Header,
}

pub(super) fn read(source: impl Read, layout: &Layout, rows: &mut Rows) -> Result<Header, String> {
    let (headings, header, found) = Default::default();
    let mut objects = Objects { layout, rows, count: 0, headings, header, found };
    let mut parser = Deserializer::from_reader(BufReader::new(source));
    // `end` only looks ahead, and fails while another value follows.
    while parser.end().is_err() {
        match (&mut objects).deserialize(&mut parser) {
            Ok(()) => {}
            Err(_) if objects.rows.is_full() => break,
            Err(error) => return Err(format!("is not valid JSON: {error}")),
        }
    }
    if objects.count > 0 {
        objects.found.check(&objects.headings, layout)?;
    }
    Ok(objects.found)
}

impl Objects<'_, '_> {
    fn take<E: de::Error>(&mut self, object: &Map<String, Value>) -> Result<(), E> {
        self.count += 1;
        if let Err(message) = self.take_row(object) {
            self.rows.problems.push(format!("object {}: {message}", self.count));
        }
        if self.rows.is_full() { Err(E::custom("too many problems")) } else { Ok(()) }
    }

    fn take_row(&mut self, object: &Map<String, Value>) -> Result<(), String> {
        let mut members = Vec::with_capacity(object.len());
        flatten(object, "", &mut members);
        add_listed(object, &mut members);
        if !self.headings.iter().eq(members.iter().map(|(name, _)| name)) {
            let headings: Vec<_> = members.iter().map(|(name, _)| name.to_string()).collect();
            (self.header, self.headings) = (Header::find(&headings, self.layout)?, headings);
            for column in 0..Column::COUNT {
                self.found.places[column] =
                    self.found.places[column].or(self.header.places[column]);
                self.found.is_renamed[column] |= self.header.is_renamed[column];
            }
        }
        let texts = self.header.places.map(|place| match place.map(|place| members[place].1) {
            None | Some(Value::Null) => Cow::from(""),
            Some(Value::String(text)) => text.trim().into(),
            Some(other) => other.to_string().into(),
        });
        let cells = texts.each_ref().map(|text| &**text);
        (self.rows.take)(&Row { number: self.count, cells, has_decimal_commas: false })
    }
}

/// Names the members of inner objects as `outer.inner`, except GeoJSON's `properties`.
fn flatten<'a>(object: &'a Map<String, Value>, prefix: &str, members: &mut Members<'a>) {
    for (name, value) in object {
        match value {
            Value::Object(inner) if prefix.is_empty() && name == "properties" => {
                flatten(inner, "", members);
            }
            Value::Object(inner) => flatten(inner, &format!("{prefix}{name}."), members),
            _ if prefix.is_empty() => members.push((name.into(), value)),
            _ => members.push((format!("{prefix}{name}").into(), value)),
        }
    }
}

/// Adds the columns that a Point's coordinates and an event's `drones` stand for.
fn add_listed<'a>(object: &'a Map<String, Value>, members: &mut Members<'a>) {
    let coordinates = object.get("geometry").and_then(|geometry| geometry.get("coordinates"));
    for (list, columns) in [
        (coordinates, &[Column::Lon, Column::Lat, Column::AltM][..]),
        (object.get("drones"), &[Column::Drone, Column::OtherDrone]),
    ] {
        for (value, &column) in list.and_then(Value::as_array).into_iter().flatten().zip(columns) {
            if !members.iter().any(|(name, _)| Column::named(name) == Some(column)) {
                members.push((column.name().into(), value));
            }
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Objects<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Objects<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a list of objects")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(object) = list.next_element()? {
            self.take(&object)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let (mut object, mut is_wrapper) = (Map::new(), false);
        while let Some(name) = members.next_key::<String>()? {
            if !WRAPPERS.iter().any(|wrapper| wrapper.eq_ignore_ascii_case(&name)) {
                object.insert(name, members.next_value()?);
                continue;
            }
            match members.next_value_seed(ListOrValue(&mut *self))? {
                None => is_wrapper = true,
                Some(value) => _ = object.insert(plain_word(&name), value),
            }
        }
        if is_wrapper { Ok(()) } else { self.take(&object) }
    }
}

/// Reads a list as rows, and gives back any other value. A row may have a member `data` too.
struct ListOrValue<'a, 'b, 'c>(&'a mut Objects<'b, 'c>);

impl<'de> DeserializeSeed<'de> for ListOrValue<'_, '_, '_> {
    type Value = Option<Value>;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<Self::Value, D::Error> {
        parser.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Self::Value, E> {
            Ok(Some(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for ListOrValue<'_, '_, '_> {
    type Value = Option<Value>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        self.0.visit_seq(list).map(|()| None)
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<Self::Value, A::Error> {
        de::Deserialize::deserialize(de::value::MapAccessDeserializer::new(members)).map(Some)
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Some(Value::Null))
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);
}
