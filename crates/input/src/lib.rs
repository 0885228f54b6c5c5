//! Internal to swarmtrack, and free to change: reads missions, query strings, flags and settings.
//!
//! Each syntax becomes a [`Value`]. [`read`] then walks it with a [`Field`], which accepts any
//! unambiguous spelling and records each problem, so that the user sees every bad field at once.
//!
//! ```
//! use swarmtrack_input::{Value, read};
//!
//! let query = Value::from_pairs([("Decimals", "8.0")]);
//! let decimals = read(&query, |root| {
//!     let options = root.object(&["decimals"])?;
//!     Some(options.whole("decimals", 5..=9).unwrap_or(7))
//! });
//! assert_eq!(decimals.unwrap().value, 8);
//! ```

mod encoding;
mod error;
mod field;
mod json;
mod object;
mod report;
mod spelling;
mod syntax;
mod tally;
mod value;
mod yaml;

pub use encoding::decode;
pub use error::{Error, Problem, SyntaxError};
pub use field::Field;
pub use object::Object;
pub use report::{Reading, read};
pub use spelling::{nearest, spells};
pub use syntax::{Syntax, parse, parse_exported_json};
pub use tally::Tally;
pub use value::{Value, quote};
