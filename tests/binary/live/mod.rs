//! Simulations, through real WebSockets.

mod binary;
pub mod client;
mod commands;
mod documented;
mod frames;
mod readers;
mod simulations;
mod steps;
mod views;
