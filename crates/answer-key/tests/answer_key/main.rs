//! The key against a search by brute force, and on staged cases. No engine is involved.

mod brute_force;
mod flight;
mod staged;
