//! Which spellings mean a name, and which name a misspelling was after.

/// Other spellings, with the name that each stands for. Both start with the same letter.
const ALIASES: &[(&str, &str)] = &[
    ("latitude", "lat"),
    ("longitude", "lon"),
    ("lng", "lon"),
    ("alt", "alt_m"),
    ("colour", "color"),
    ("centre", "center"),
];

/// Words that people reach for, which are too far from the name for an edit distance to find.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("alt_m", &["altitude", "altitude_m", "elevation", "height", "height_m"]),
    ("up_m", &["alt", "alt_m", "altitude", "altitude_m", "height", "height_m", "z"]),
    ("east_m", &["x"]),
    ("north_m", &["y"]),
    ("size", &["count", "drones"]),
    ("drones", &["count", "size"]),
    ("route", &["waypoints", "path"]),
];

/// The end of a message about a number with a comma in it.
pub(crate) const DECIMAL_COMMA: &str = "has a decimal comma or a thousands separator; write a \
                                        decimal point and nothing between thousands, as in 1234.5";

/// Whether a key or keyword that the user wrote means `name`: in any letter case, or by an alias.
#[inline]
pub fn spells(written: &str, name: &str) -> bool {
    // Every key of a mission is compared with dozens of names, and this settles nearly all of those.
    if let ([first, ..], [wanted, ..]) = (written.as_bytes(), name.as_bytes())
        && first.is_ascii_graphic()
        && !first.eq_ignore_ascii_case(wanted)
    {
        return false;
    }
    let is = |word: &str| written.trim().eq_ignore_ascii_case(word);
    is(name) || ALIASES.iter().any(|&(alias, meaning)| meaning == name && is(alias))
}

/// The name that `written` was most likely meant to be, if any is near.
pub fn nearest<'a>(written: &str, names: &[&'a str]) -> Option<&'a str> {
    // No name is this long, and an edit distance costs the product of the lengths.
    if written.len() > 64 {
        return None;
    }
    let written = written.trim().to_lowercase();
    let synonym = |name: &&str| {
        SYNONYMS.iter().any(|(meaning, words)| meaning == name && words.contains(&&*written))
    };
    let distance = |name: &'a str| {
        let aliases = ALIASES.iter().filter(|(_, meaning)| *meaning == name);
        let spellings = aliases.map(|(alias, _)| *alias).chain([name]);
        let whole = spellings.map(|spelling| strsim::osa_distance(&written, spelling)).min()?;
        // A missing or wrong unit counts as one slip.
        let bare = strsim::osa_distance(without_unit(&written), without_unit(name)) + 1;
        let edits = whole.min(bare);
        (edits <= (written.len() / 3).clamp(1, 3)).then_some((edits, name))
    };
    let by_distance = || names.iter().copied().filter_map(distance).min_by_key(|(edits, _)| *edits);
    names.iter().copied().find(synonym).or_else(|| by_distance().map(|(_, name)| name))
}

fn without_unit(name: &str) -> &str {
    name.rsplit_once('_').map_or(name, |(stem, _)| stem)
}

#[test]
fn every_alias_is_found_in_any_case_and_between_spaces() {
    for (alias, name) in ALIASES {
        assert!(spells(&alias.to_uppercase(), name) && spells(&format!("\u{a0} {alias} "), name));
    }
}
