//! Holds the tables of the reference pages to the declarations, by way of the schema.

use std::collections::BTreeSet;

use super::examples::in_repository;
use super::schema::schema;
use super::*;

/// Each table of fields: its page, its heading, and its schema.
const TABLES: [(&str, &str, &str); 18] = [
    ("mission", "Top level", "Mission"),
    ("mission", "Origin", "Origin"),
    ("mission", "Airspace", "Airspace"),
    ("mission", "Wind", "Wind"),
    ("mission", "Flocks", "Flock"),
    ("mission", "Airframe", "Airframe"),
    ("mission", "Rules", "Rules"),
    ("mission", "Patterns", "Pattern"),
    ("sorties", "Batteries", "Battery"),
    ("sorties", "Failsafes", "Failsafe"),
    ("sorties", "Trips", "Trips"),
    ("flight-plans", "Margins", "PlanMargins"),
    ("commands", "Fields", "Command"),
    ("things", "Zones", "Zone"),
    ("things", "Effectors", "Effector"),
    ("things", "Modifier pads", "ModifierPad"),
    ("things", "Tethers", "Tether"),
    ("faults", "Fields", "Fault"),
];

/// The rows of the table under `heading` whose first column is `key`. A row is an object of its
/// cells by column, and one that names several fields is given once for each.
fn rows(page: &str, heading: &str, key: &str) -> Vec<(String, Json)> {
    let text =
        std::fs::read_to_string(in_repository(&format!("docs/reference/{page}.md"))).unwrap();
    let section =
        text.split_once(&format!("# {heading}\n")).unwrap().1.split("\n#").next().unwrap();
    let table = &section[section.find(&format!("| {key} |")).unwrap()..];
    let mut lines = table.lines().take_while(|line| line.starts_with('|'));
    let cells =
        |line: &str| line.split('|').skip(1).map(|it| it.trim().to_owned()).collect::<Vec<_>>();
    let columns = cells(lines.next().unwrap());
    let mut rows = Vec::new();
    for line in lines.skip(1).map(cells) {
        let row: Json = columns.iter().cloned().zip(line.clone()).collect();
        rows.extend(code_words(&line[0]).into_iter().map(|name| (name, row.clone())));
    }
    rows
}

fn code_words(cell: &str) -> BTreeSet<String> {
    cell.split('`').skip(1).step_by(2).map(String::from).collect()
}

/// The value that a cell begins with: a number such as `−12,000`, a flag, or a word in backticks.
fn leading_value(cell: &str) -> Json {
    let word = cell.split(' ').next().unwrap().replace('−', "-").replace([',', '`'], "");
    comparable(&serde_json::from_str(&word).unwrap_or(json!(word)))
}

/// Makes 5 equal to 5.0.
fn comparable(value: &Json) -> Json {
    value.as_f64().map_or_else(|| value.clone(), Json::from)
}

/// An object's properties, or those of all the variants of a union.
fn properties(schema: &Json) -> serde_json::Map<String, Json> {
    match schema["oneOf"].as_array() {
        Some(variants) => variants.iter().flat_map(properties).collect(),
        None => schema["properties"].as_object().unwrap().clone(),
    }
}

/// The keywords that a property takes, alone or in a list.
fn keywords(property: &Json) -> Option<BTreeSet<String>> {
    let reference = property.get("items").unwrap_or(property)["$ref"].as_str()?;
    serde_json::from_value(schema(reference.rsplit('/').next()?)["enum"].take()).ok()
}

#[test]
fn each_table_of_fields_has_the_declared_names_ranges_and_defaults() {
    for (page, heading, component) in TABLES {
        let (schema, rows) = (schema(component), rows(page, heading, "Field"));
        let declared = properties(&schema);
        let listed: BTreeSet<_> = rows.iter().map(|(name, _)| name).collect();
        assert_eq!(listed, declared.keys().collect(), "{page}.md, {heading}");
        for (name, row) in &rows {
            let (property, place) = (&declared[name], format!("{page}.md, {heading}, {name}"));
            let [default, allowed] =
                ["Default", "Allowed"].map(|it| row[it].as_str().unwrap_or(""));
            if let Some(most) = property.get("maximum") {
                let upper = allowed.split_once(" to ").map_or(allowed, |it| it.1);
                let range = [&property["minimum"], most].map(comparable);
                assert_eq!([allowed, upper].map(leading_value), range, "{place}");
            }
            if let Some(words) = keywords(property) {
                assert_eq!(code_words(allowed), words, "{place}");
            }
            if let Some(value) = property.get("default") {
                assert_eq!(leading_value(default), comparable(value), "{place}");
            }
            let is_required =
                schema["required"].as_array().is_some_and(|it| it.contains(&json!(name)));
            assert_eq!(default == "Required", is_required, "{place}");
        }
    }
}

#[test]
fn the_tables_have_a_fixed_wings_defaults() {
    let wing = json!(plan(one_flock(json!({"airframe": "fixed_wing"}))).mission.flocks[0]);
    for (heading, key) in [("Airframe", "airframe"), ("Rules", "rules")] {
        for (name, row) in rows("mission", heading, "Field") {
            let listed = leading_value(row["For a fixed wing"].as_str().unwrap());
            let actual = &wing[key][&name];
            let rounded = actual.as_f64().map(|it| json!((100.0 * it).round() / 100.0));
            assert_eq!(&listed, rounded.as_ref().unwrap_or(actual), "{name}");
        }
    }
    let described = schema("Rules")["properties"]["radius_m"]["description"].to_string();
    assert!(described.contains("fixed wing's default is 68"), "{described}");
}

#[test]
fn the_tables_of_verbs_and_patterns_have_the_fields_of_each() {
    for (page, heading, component, tag) in
        [("commands", "Verbs", "Command", "do"), ("mission", "Patterns", "Pattern", "kind")]
    {
        let listed = rows(page, heading, &format!("`{tag}`")).into_iter();
        let listed = listed.map(|(word, row)| (word, code_words(row["Fields"].as_str().unwrap())));
        let variants = schema(component)["oneOf"].take();
        let declared = variants.as_array().unwrap().iter().map(|variant| {
            let own = properties(variant).into_iter().map(|(name, _)| name);
            let own = own.filter(|name| ![tag, "at_s", "id"].contains(&&**name)).collect();
            (variant["properties"][tag]["enum"][0].as_str().unwrap().to_owned(), own)
        });
        assert_eq!(listed.collect::<Vec<_>>(), declared.collect::<Vec<_>>());
    }
}
