//! The engine through its public items.

mod checker;
mod commands;
mod determinism;
mod flight;
mod routes;
mod rules;
mod scenes;
mod starts;
