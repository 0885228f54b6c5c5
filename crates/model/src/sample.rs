//! Where every drone is at one instant.

use std::sync::Arc;

use crate::{DroneId, Roster};

/// The drones in the air at one instant, as columns in the mission's order.
///
/// Drones come and go between samples. While they do not, `drones` stays the same allocation, so
/// `Arc::ptr_eq` tells cheaply that the rows still line up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sample {
    /// The sample's number, from 0.
    pub seq: u64,
    /// Milliseconds since the mission's start.
    pub t_ms: u64,
    /// Their names.
    pub roster: Arc<Roster>,
    /// Who each row is, in rising order.
    pub drones: Arc<[DroneId]>,
    /// From the origin.
    pub east_m: Vec<f64>,
    /// From the origin.
    pub north_m: Vec<f64>,
    /// Above the origin.
    pub up_m: Vec<f64>,
    /// Horizontal.
    pub speed_mps: Vec<f32>,
    /// Positive upward.
    pub climb_mps: Vec<f32>,
    /// The east part of the unit vector along the course. A hovering drone keeps its last one.
    pub course_east: Vec<f32>,
    /// The north part of that vector, in the local frame: not yet true north at the drone.
    pub course_north: Vec<f32>,
}
