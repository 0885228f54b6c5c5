//! Polynomials that stand in for the equidistant projection on a square around the origin.
//!
//! They are its Chebyshev series, cut off at a fixed degree. The square is the widest on which they
//! pass a check against the exact mapping, so it depends on the origin's latitude alone.

use std::array;
use std::f64::consts::PI;

use fearless_simd::{Simd, SimdBase, f64x8};
use glam::DVec2;

use crate::angle::sin_cos;
use crate::geodesic::{Arrival, Equidistant};

/// A tenth of the last digit that is ever written, so the square's edge leaves no step in a track.
const TOLERANCE_M: f64 = 1e-5;
const TURN_TOLERANCE_DEG: f64 = 1e-3;
const METERS_PER_DEG: f64 = 111_700.0;

/// Holds the largest airspace.
const MAX_REACH_M: f64 = 512_000.0;
const MIN_REACH_M: f64 = 10.0;
/// Longitude is singular at a pole, and no square that reaches much farther toward one passes.
const POLE_SHARE: f64 = 0.3;
const SHRINK: f64 = 0.8;

/// Chebyshev nodes along each side.
const NODES: usize = 12;
/// Steps of the check from the middle to the edge.
const CHECK_STEPS: i32 = 6;

/// The mapping for `|east|, |north| <= reach_m`, with both divided by `reach_m`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fit {
    pub reach_m: f64,
    north_deg: Polynomial<9, 0>,
    east_deg: Polynomial<9, 1>,
    turn_deg: Polynomial<5, 1>,
}

impl Fit {
    /// None within some tens of meters of a pole.
    pub fn widest(exact: &Equidistant) -> Option<Self> {
        let to_pole_m = (90.0 - exact.lat_deg.abs()) * METERS_PER_DEG;
        let first_m = MAX_REACH_M.min(POLE_SHARE * to_pole_m);
        std::iter::successors(Some(first_m), |reach_m| Some(reach_m * SHRINK))
            .take_while(|&reach_m| reach_m >= MIN_REACH_M)
            .map(|reach_m| Self::new(exact, reach_m))
            .find(|fit| fit.agrees_with(exact))
    }

    fn new(exact: &Equidistant, reach_m: f64) -> Self {
        let basis = Basis::new();
        let nodes = basis.at_nodes[1];
        let grid: [[Arrival; NODES]; NODES] = array::from_fn(|i| {
            array::from_fn(|j| exact.arrive(DVec2::new(nodes[i], nodes[j]) * reach_m))
        });
        Self {
            reach_m,
            north_deg: Polynomial::through(&basis, |i, j| grid[i][j].lat_deg - exact.lat_deg),
            east_deg: Polynomial::through(&basis, |i, j| grid[i][j].east_deg),
            turn_deg: Polynomial::through(&basis, |i, j| grid[i][j].turn_deg),
        }
    }

    /// The west half mirrors the east. The corners, where the error peaks, come first.
    fn agrees_with(&self, exact: &Equidistant) -> bool {
        let at = |step| f64::from(step) / f64::from(CHECK_STEPS);
        (0..=CHECK_STEPS).rev().all(|i| {
            (-CHECK_STEPS..=CHECK_STEPS).all(|j| {
                let (x, y) = (at(i), at(j));
                let truth = exact.arrive(DVec2::new(x, y) * self.reach_m);
                let off_deg = DVec2::new(
                    (self.east_deg.at(x, y) - truth.east_deg) * sin_cos(truth.lat_deg).1,
                    exact.lat_deg + self.north_deg.at(x, y) - truth.lat_deg,
                );
                off_deg.length() * METERS_PER_DEG < TOLERANCE_M
                    && (self.turn_deg.at(x, y) - truth.turn_deg).abs() < TURN_TOLERANCE_DEG
            })
        })
    }

    /// Degrees north and east of the origin, and the turn of the course, for eight points.
    #[inline(always)]
    pub fn offsets_deg<S: Simd>(&self, east_m: f64x8<S>, north_m: f64x8<S>) -> [f64x8<S>; 3] {
        let (x, y) = (east_m * (1.0 / self.reach_m), north_m * (1.0 / self.reach_m));
        [self.north_deg.at_each(x, y), self.east_deg.at_each(x, y), self.turn_deg.at_each(x, y)]
    }
}

/// The Chebyshev polynomials.
struct Basis {
    /// `[k][i]` is the value of T_k at node i.
    at_nodes: [[f64; NODES]; NODES],
    /// `[k][p]` is the coefficient of x^p in T_k.
    powers: [[f64; NODES]; NODES],
}

impl Basis {
    fn new() -> Self {
        let angle = |i: usize| PI * (i as f64 + 0.5) / NODES as f64;
        let at_nodes = array::from_fn(|k| array::from_fn(|i| libm::cos(k as f64 * angle(i))));
        let mut powers = [[0.0; NODES]; NODES];
        (powers[0][0], powers[1][1]) = (1.0, 1.0);
        for k in 2..NODES {
            let shifted = |p: usize| p.checked_sub(1).map_or(0.0, |lower| powers[k - 1][lower]);
            powers[k] = array::from_fn(|p| 2.0 * shifted(p) - powers[k - 2][p]);
        }
        Self { at_nodes, powers }
    }
}

/// Of total degree `DEGREE`, and even (`PARITY` 0) or odd (1) in x, as the projection is.
#[derive(Clone, Debug, PartialEq)]
struct Polynomial<const DEGREE: usize, const PARITY: usize> {
    /// `[p / 2][q]` is the coefficient of x^p y^q.
    terms: [[f64; NODES]; NODES / 2],
}

impl<const DEGREE: usize, const PARITY: usize> Polynomial<DEGREE, PARITY> {
    const ROWS: usize = (DEGREE - PARITY) / 2 + 1;

    fn through(basis: &Basis, value_at_node: impl Fn(usize, usize) -> f64) -> Self {
        let weight = |k: usize| if k == 0 { 1.0 } else { 2.0 } / NODES as f64;
        let mut terms = [[0.0; NODES]; NODES / 2];
        for k in (PARITY..=DEGREE).step_by(2) {
            let across: [f64; NODES] = array::from_fn(|j| {
                (0..NODES).map(|i| value_at_node(i, j) * basis.at_nodes[k][i]).sum()
            });
            for l in 0..=DEGREE - k {
                let sum: f64 = across.iter().zip(basis.at_nodes[l]).map(|(a, b)| a * b).sum();
                let amplitude = sum * weight(k) * weight(l);
                for p in (PARITY..=k).step_by(2) {
                    for (term, power) in terms[p / 2].iter_mut().zip(basis.powers[l]) {
                        *term += amplitude * basis.powers[k][p] * power;
                    }
                }
            }
        }
        Self { terms }
    }

    fn at(&self, x: f64, y: f64) -> f64 {
        let in_y = |row: &[f64; NODES]| row.iter().rev().fold(0.0, |sum, term| sum * y + term);
        let even = self.terms.iter().rev().fold(0.0, |sum, row| sum * (x * x) + in_y(row));
        if PARITY == 1 { even * x } else { even }
    }

    #[inline(always)]
    fn at_each<S: Simd>(&self, x: f64x8<S>, y: f64x8<S>) -> f64x8<S> {
        let x_squared = x * x;
        let mut even = self.row_at_each(Self::ROWS - 1, y);
        for row in (0..Self::ROWS - 1).rev() {
            even = even * x_squared + self.row_at_each(row, y);
        }
        if PARITY == 1 { even * x } else { even }
    }

    #[inline(always)]
    fn row_at_each<S: Simd>(&self, row: usize, y: f64x8<S>) -> f64x8<S> {
        let top = DEGREE - PARITY - 2 * row;
        let mut sum = f64x8::splat(y.simd, self.terms[row][top]);
        for power in (0..top).rev() {
            sum = sum * y + self.terms[row][power];
        }
        sum
    }
}
