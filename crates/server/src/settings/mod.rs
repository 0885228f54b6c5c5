//! What the operator decides.

mod table;

pub(crate) use table::table;
pub use table::{Kind, Table};
