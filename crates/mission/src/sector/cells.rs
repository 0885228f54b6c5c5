//! Divides the airspace into rectangular cells of equal area, by recursive bisection.

use std::ops::Range;

use glam::DVec2;
use swarmtrack_model::Sector;

/// A cell must be this wide, besides the gap, for a drone to keep its margin from both borders.
const LEAST_WIDTH_M: f64 = 10.0;

/// A cut moves by at most this share of the area's width to avoid a stated Place.
const MOST_SHIFT: f64 = 0.1;

/// A Place that the mission states, which no border should come near.
#[derive(Clone, Copy, Debug)]
pub(super) struct StatedPlace {
    pub at: DVec2,
    pub margin_m: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Cut {
    axis: usize,
    at_m: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Cells {
    /// The tree of cuts in preorder: a cut, those of its lower side, then those of its upper side.
    cuts: Vec<Cut>,
    /// By number.
    pub all: Vec<Sector>,
    gap_m: f64,
}

impl Cells {
    /// `None` if some cell would be too narrow to fly in.
    pub fn cut(
        samples: Vec<DVec2>,
        stated_places: Vec<StatedPlace>,
        count: u32,
        gap_m: f64,
    ) -> Option<Self> {
        let mut cells = Self { cuts: Vec::new(), all: Vec::new(), gap_m };
        cells.divide(0..count, (DVec2::NEG_INFINITY, DVec2::INFINITY), samples, stated_places)?;
        Some(cells)
    }

    fn divide(
        &mut self,
        numbers: Range<u32>,
        (low, high): (DVec2, DVec2),
        mut samples: Vec<DVec2>,
        stated_places: Vec<StatedPlace>,
    ) -> Option<()> {
        if samples.len() < numbers.len() || (high - low).min_element() < LEAST_WIDTH_M {
            return None;
        }
        if numbers.len() == 1 {
            self.all.push(Sector { number: numbers.start, low, high });
            return Some(());
        }
        let corner = |pick: fn(DVec2, DVec2) -> DVec2| samples.iter().copied().reduce(pick);
        let size = corner(DVec2::max)? - corner(DVec2::min)?;
        // An area that is about as wide as it is long is always cut the same way.
        let axis = usize::from(size.y > 1.05 * size.x);
        samples.sort_by(|one, other| one[axis].total_cmp(&other[axis]));
        let lower_count = numbers.len() / 2;
        let first_upper = samples.len() * lower_count / numbers.len();
        let even_m = samples[first_upper - 1][axis].midpoint(samples[first_upper][axis]).round();
        let shifted_m = clear_of(&stated_places, axis, even_m);
        let at_m =
            if (shifted_m - even_m).abs() <= MOST_SHIFT * size[axis] { shifted_m } else { even_m };
        self.cuts.push(Cut { axis, at_m });

        let (lower_samples, upper_samples) =
            samples.into_iter().partition(|sample| sample[axis] < at_m);
        let (lower_places, upper_places) =
            stated_places.into_iter().partition(|it| it.at[axis] < at_m);
        let (mut lower_end, mut upper_start) = (high, low);
        (lower_end[axis], upper_start[axis]) = (at_m - self.gap_m / 2.0, at_m + self.gap_m / 2.0);
        let middle = numbers.start + lower_count as u32;
        self.divide(numbers.start..middle, (low, lower_end), lower_samples, lower_places)?;
        self.divide(middle..numbers.end, (upper_start, high), upper_samples, upper_places)
    }

    /// The cell that a point is in, or beside if it lies in a gap.
    pub fn nearest(&self, point: DVec2) -> &Sector {
        let (mut cut, mut numbers) = (0, 0..self.all.len());
        while numbers.len() > 1 {
            let (Cut { axis, at_m }, lower_count) = (self.cuts[cut], numbers.len() / 2);
            if point[axis] < at_m {
                (cut, numbers.end) = (cut + 1, numbers.start + lower_count);
            } else {
                (cut, numbers.start) = (cut + lower_count, numbers.start + lower_count);
            }
        }
        &self.all[numbers.start]
    }
}

/// The whole meter nearest to `at_m` where a cut leaves every stated Place its margin.
fn clear_of(stated_places: &[StatedPlace], axis: usize, at_m: f64) -> f64 {
    let nearest_beyond = |sign: f64| {
        let span =
            |it: &StatedPlace| (sign * it.at[axis] - it.margin_m, sign * it.at[axis] + it.margin_m);
        let mut spans: Vec<_> = stated_places.iter().map(span).collect();
        spans.sort_by(|one, other| one.0.total_cmp(&other.0));
        let pass = |free_m: f64, (from_m, to_m): (f64, f64)| {
            if from_m < free_m && free_m < to_m { to_m.ceil() } else { free_m }
        };
        sign * spans.into_iter().fold(sign * at_m, pass)
    };
    let (below_m, above_m) = (nearest_beyond(-1.0), nearest_beyond(1.0));
    if at_m - below_m < above_m - at_m { below_m } else { above_m }
}
