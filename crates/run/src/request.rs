//! From what the user gave to a plan and its options, with every mistake in one error.

use std::io::{self, Read};
use std::time::SystemTime;

use swarmtrack_input::{Error, Value};
use swarmtrack_mission::{Defaults, OVERRIDES, Plan, is_override, overlay};
use swarmtrack_output::{Format, Options};

use crate::options::{OPTIONS, read_among};

/// Names and values in order, as a query or a set of flags gives them.
pub type Pairs = Vec<(String, String)>;

/// Far above any mission. It stops a wrong file, or an endless one, from filling the memory.
const MAX_MISSION_BYTES: u64 = 256 << 20;

/// Reads a mission's text to its end, unless it is too large to be one.
pub fn read_mission_bytes(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if input.take(MAX_MISSION_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_MISSION_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_MISSION_BYTES >> 20)));
    }
    Ok(bytes)
}

/// Plans a run that ends, from a mission, from fields that override it, or from both.
pub fn read_plan(mission: Option<Value>, overrides: Pairs) -> Result<Plan, Error> {
    Plan::new(&overlay(mission, overrides)?, Defaults::finite(SystemTime::now()))
}

/// Reads a query that holds both a mission's fields and the options.
pub fn read_query(query: Pairs, format: Format) -> Result<(Plan, Options), Error> {
    let (fields, options): (Pairs, Pairs) =
        query.into_iter().partition(|(name, _)| is_override(name));
    // With both lists of names, a misspelling of either kind gets its hint.
    let names = [OVERRIDES, OPTIONS].concat();
    both(read_plan(None, fields), read_among(&Value::from_pairs(options), &names, format))
}

/// Both values, or the problems of both. A syntax error hides the problems of fields.
pub fn both<A, B>(first: Result<A, Error>, second: Result<B, Error>) -> Result<(A, B), Error> {
    match (first, second) {
        (Err(Error::Invalid(first)), Err(Error::Invalid(second))) => {
            Err(Error::Invalid([first, second].concat()))
        }
        (first, second) => Ok((first?, second?)),
    }
}
