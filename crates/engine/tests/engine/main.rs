//! The engine through its public items.

mod behaviors;
mod checker;
mod commands;
mod cost;
mod determinism;
mod fixed_wings;
mod flight;
mod layers;
mod liveliness;
mod patterns;
mod progress;
mod random_commands;
mod routes;
mod rules;
mod scenes;
mod schedule;
mod sorties;
mod starts;
mod zones;
