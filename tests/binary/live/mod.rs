//! Simulations, through real WebSockets.

mod binary;
mod client;
mod commands;
mod documented;
mod frames;
mod readers;
mod simulations;
mod views;
