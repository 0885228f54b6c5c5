//! A Feature's properties as one flat list, wherever its publisher has put them.

use std::borrow::Cow;

use swarmtrack_input::{Value, parse_exported_json, spells};

use super::geojson::feature_name;

/// Longer keys are skipped, counting those of the objects around them.
const MAX_KEY_BYTES: usize = 128;

const MAX_DEPTH: usize = 3;

/// Keys that hold a name, best first, in lower case and without separators.
const NAME_KEYS: &[&str] = &[
    "name",
    "zonename",
    "sitename",
    "title",
    "label",
    "nom",
    "nombre",
    "nome",
    "naam",
    "namn",
    "navn",
    "nimi",
    "nazwa",
    "bezeichnung",
    "designator",
];

/// A number or a text that is not blank.
#[derive(Debug)]
pub(super) struct Property<'a> {
    /// With dots between the levels of nested objects, as in `lowerLimit.value`.
    pub key: String,
    pub text: Cow<'a, str>,
    /// Whether it is in the first of several objects in a list, so that it may not hold for all.
    pub is_one_of_many: bool,
}

impl Property<'_> {
    /// Whether the user means this one by `name`: its whole key, or the key without the objects
    /// around it or the `value` or `text` inside it.
    pub fn is_called(&self, name: &str) -> bool {
        let stem = [".value", ".text"].iter().find_map(|it| self.key.strip_suffix(it));
        let is = |key: &str| suffixes(key).any(|it| it.trim().eq_ignore_ascii_case(name));
        is(&self.key) || stem.is_some_and(is)
    }
}

/// `a.b.c`, `b.c` and `c`.
pub(super) fn suffixes(key: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(key), |rest| Some(rest.split_once('.')?.1)).take(MAX_DEPTH + 1)
}

/// In lower case, with only its letters and digits.
pub(super) fn squash(text: &str) -> String {
    text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The properties of a Feature. Anything else has none.
pub(super) fn of(feature: &Value) -> Vec<Property<'_>> {
    let mut all = Vec::new();
    if let Some(properties) = feature.member("properties") {
        gather(properties, "", 0, false, &mut all);
    }
    all
}

fn gather<'a>(
    value: &'a Value,
    key: &str,
    depth: usize,
    is_one_of_many: bool,
    all: &mut Vec<Property<'a>>,
) {
    match value {
        Value::Object(members) if depth <= MAX_DEPTH => {
            let fits = |own: &String| key.len() + own.len() <= MAX_KEY_BYTES;
            for (own, member) in members.iter().filter(|(own, _)| fits(own)) {
                let key = if key.is_empty() { own.clone() } else { format!("{key}.{own}") };
                gather(member, &key, depth + 1, is_one_of_many, all);
            }
        }
        Value::List(items) => {
            if let [first @ Value::Object(_), more @ ..] = &items[..] {
                gather(first, key, depth, is_one_of_many || !more.is_empty(), all);
            }
        }
        Value::Text(html) if spells(key, "description") => {
            let property =
                |(key, text): (String, String)| Property { key, text: text.into(), is_one_of_many };
            all.extend(described(html).map(property));
        }
        // A format without nested values, such as KML, holds them as JSON in a text.
        Value::Text(json) if depth == 1 && json.starts_with(['{', '[']) => {
            let Ok(nested) = parse_exported_json(json.as_bytes()) else { return };
            let mut inner = Vec::new();
            gather(&nested, key, depth, is_one_of_many, &mut inner);
            all.extend(inner.into_iter().map(|it| Property {
                key: it.key,
                text: it.text.into_owned().into(),
                is_one_of_many: it.is_one_of_many,
            }));
        }
        Value::Text(text) | Value::Number(text) if !text.trim().is_empty() => {
            all.push(Property { key: key.into(), text: text.trim().into(), is_one_of_many });
        }
        _ => {}
    }
}

/// The keys and values in a description: the rows with two cells of an HTML table, as ArcGIS
/// exports its attributes to KML, and lines such as `Top: FL95`.
fn described(html: &str) -> impl Iterator<Item = (String, String)> {
    let mut pieces = html.split('<');
    let (mut rows, mut prose) =
        (Vec::<Vec<String>>::new(), pieces.next().unwrap_or_default().to_owned());
    for (tag, text) in pieces.filter_map(|piece| piece.split_once('>')) {
        match &*tag.split_whitespace().next().unwrap_or_default().to_ascii_lowercase() {
            "tr" => rows.push(Vec::new()),
            "td" | "th" => rows.last_mut().into_iter().for_each(|row| row.push(String::new())),
            "br" | "br/" | "p" | "li" | "div" => prose.push('\n'),
            _ => {}
        }
        rows.last_mut().and_then(|row| row.last_mut()).unwrap_or(&mut prose).push_str(text);
    }
    let lines = prose.lines().filter_map(|line| line.split_once(':'));
    rows.extend(lines.map(|(key, text)| vec![key.into(), text.into()]));
    rows.into_iter().filter_map(|cells| {
        let [key, text] = <[String; 2]>::try_from(cells).ok()?.map(|it| unescape(it.trim()));
        let is_blank = text.is_empty() || text == "<Null>";
        (!is_blank && key.len() <= MAX_KEY_BYTES).then_some((key, text))
    })
}

fn unescape(text: &str) -> String {
    const ENTITIES: [(&str, &str); 7] = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&apos;", "'"),
        ("&#39;", "'"),
        ("&nbsp;", " "),
        ("&amp;", "&"),
    ];
    if !text.contains('&') {
        return text.into();
    }
    ENTITIES.iter().fold(text.into(), |text: String, (entity, plain)| text.replace(entity, plain))
}

/// Whether a converter made this name up, as in `kml_196`.
pub(super) fn is_generated(name: &str) -> bool {
    name.strip_prefix("kml_").is_some_and(|number| number.parse::<u32>().is_ok())
}

/// The property that most likely names a Feature, if the Feature has no real `name`.
pub(super) fn likely_name<'p, 'a>(
    feature: &Value,
    properties: &'p [Property<'a>],
) -> Option<&'p Property<'a>> {
    if feature_name(feature).is_some_and(|name| !is_generated(name)) {
        return None;
    }
    let rank = |property: &Property| {
        let key = squash(&property.key);
        let is_of_another = ["file", "user", "layer"].iter().any(|word| key.contains(word));
        let is_some_name = (key.starts_with("name") || key.ends_with("name")) && !is_of_another;
        NAME_KEYS.iter().position(|it| *it == key).or(is_some_name.then_some(NAME_KEYS.len()))
    };
    let own = properties.iter().filter(|it| !it.key.contains('.') && !is_generated(&it.text));
    own.filter_map(|it| Some((rank(it)?, it))).min_by_key(|(rank, _)| *rank).map(|(_, it)| it)
}

/// Every name that a Feature can be chosen by: that in the property `key`, that which `from_file`
/// would find, and its `name`.
pub fn feature_names(feature: &Value, key: Option<&str>) -> Vec<String> {
    let properties = of(feature);
    let named = key.and_then(|key| properties.iter().find(|it| it.is_called(key.trim())));
    let found = named.into_iter().chain(likely_name(feature, &properties)).map(|it| &*it.text);
    found.chain(feature_name(feature)).map(String::from).collect()
}
