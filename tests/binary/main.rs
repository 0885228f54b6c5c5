//! The built binary, used as people use it: arguments, pipes, files, signals and sockets.
#![cfg(unix)]

mod access;
mod answer_key;
mod command_line;
mod compatibility;
mod crs;
mod feeds;
mod files;
mod http;
mod jobs;
mod live;
mod memory;
mod one_path;
mod operations;
mod product;
mod proxy;
mod relay;
mod sectors;
mod settings;
mod state;
mod viewer;
mod zone_files;
