//! The airspace through its public items, against brute force and geo's own predicates.

mod exact;
mod planning;
mod shapes;
