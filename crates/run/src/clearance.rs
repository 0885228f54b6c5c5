//! Warns when thinned lines could come within `min_separation_m`, or enter a no-fly zone.
//!
//! At every instant a thinned line is within its `error_m` of the unthinned one. So this measures,
//! during the flight, how near the unthinned lines come to each other and to the zones. Thinning is
//! safe if that leaves room for the greatest error. No line need be kept.
//!
//! Lines of different sectors need no check. A sector's drones keep half the separation from the
//! sides of its box, and so does every leg between two of their positions.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;
use swarmtrack_airspace::{ObstacleFilter, Obstacles};
use swarmtrack_mission::Plan;
use swarmtrack_model::{Sample, Zone, ZoneKind};
use swarmtrack_output::Options;

/// Distances are measured to this, and a smaller tolerance is not worth advising.
const PRECISION_M: f64 = 0.01;
/// More than any line strays, since no airspace is this wide.
const ANY_ERROR_M: f64 = 1e7;
/// A step that has more others than this nearby is taken to be at `min_separation_m` from one.
/// That bounds the work in a dense crowd with a low `sample_hz`.
const MAX_NEARBY_STEPS: usize = 2000;

/// The unthinned line of one drone, from one sample to the next.
#[derive(Clone, Copy)]
struct Step {
    from: DVec3,
    to: DVec3,
}

impl Step {
    fn middle(&self) -> DVec3 {
        self.from.midpoint(self.to)
    }

    /// The least distance between the two at equal times.
    fn distance_m(&self, other: &Self) -> f64 {
        let gap = other.from - self.from;
        let change = other.to - self.to - gap;
        let share = -gap.dot(change) / change.length_squared().max(f64::MIN_POSITIVE);
        (gap + change * share.clamp(0.0, 1.0)).length()
    }
}

/// How near the unthinned lines have come. Distances that no thinning could use up are not sought.
pub(crate) struct Clearance {
    min_separation_m: f64,
    has_cap: bool,
    between_lines_m: f64,
    from_zone_m: f64,
    nearest_zone: Option<String>,
    previous: Option<Sample>,
    /// The no-fly zones that `obstacles` holds.
    zones: Vec<Arc<Zone>>,
    obstacles: Obstacles,
}

impl Clearance {
    /// `None` if the lines will not differ from the tracks.
    pub fn new(plan: &Plan, options: &Options) -> Option<Self> {
        let has_cap = options.max_waypoints.is_some();
        let most_error_m = if has_cap { ANY_ERROR_M } else { options.tolerance_m? };
        let min_separation_m = plan.scenario.min_separation_m;
        (most_error_m > 0.0).then(|| Self {
            min_separation_m,
            has_cap,
            between_lines_m: min_separation_m + 2.0 * most_error_m,
            from_zone_m: most_error_m + 2.0 * PRECISION_M,
            nearest_zone: None,
            previous: None,
            zones: Vec::new(),
            obstacles: Obstacles::default(),
        })
    }

    /// Takes the next sample that is written, and the zones that are in force.
    pub fn observe(&mut self, sample: &Sample, zones: &[Arc<Zone>]) {
        // A sector starts again at time 0.
        if let Some(previous) = self.previous.take().filter(|it| it.t_ms < sample.t_ms) {
            let steps = steps_between(&previous, sample);
            self.measure_zones(&steps, zones);
            if self.between_lines_m > self.min_separation_m {
                self.measure_pairs(&steps);
            }
        }
        self.previous = Some(Sample { details: None, ..sample.clone() });
    }

    fn measure_zones(&mut self, steps: &[Step], zones: &[Arc<Zone>]) {
        let no_fly = zones.iter().filter(|zone| zone.kind == ZoneKind::NoFly);
        // Zones keep their order, and new ones come last.
        let mut added = no_fly.peekable();
        let is_gone =
            |zone: &mut Arc<Zone>| added.next_if(|next| Arc::ptr_eq(next, zone)).is_none();
        self.zones.extract_if(.., is_gone).for_each(|gone| self.obstacles.remove(&gone));
        for zone in added {
            self.obstacles.add(zone);
            self.zones.push(Arc::clone(zone));
        }
        if self.zones.is_empty() {
            return;
        }
        let obstacles = self.obstacles.view(ObstacleFilter::ALL);
        for &Step { from, to } in steps {
            for zone in obstacles.near(from.truncate(), to.truncate(), self.from_zone_m) {
                let (mut clear_m, mut touched_m) = (0.0, self.from_zone_m);
                if touched_m <= 0.0 || !zone.touches(from, to, touched_m) {
                    continue;
                }
                while touched_m - clear_m > PRECISION_M {
                    let middle_m = f64::midpoint(clear_m, touched_m);
                    *if zone.touches(from, to, middle_m) { &mut touched_m } else { &mut clear_m } =
                        middle_m;
                }
                (self.from_zone_m, self.nearest_zone) = (clear_m, Some(zone.to_string()));
            }
        }
    }

    /// Sorts the steps into strips that run east, and compares each with those near it in its own
    /// strip and in the next one to the north.
    fn measure_pairs(&mut self, steps: &[Step]) {
        // Flockmates follow each other, so this quickly narrows the search.
        let in_order = steps.array_windows().map(|[one, next]| one.distance_m(next));
        let known_m = in_order.fold(self.between_lines_m, f64::min);
        self.between_lines_m = known_m;
        if known_m <= self.min_separation_m {
            return;
        }
        // Two steps that come nearer than `known_m` have their middles within this.
        let reach_m = known_m + steps.iter().map(|it| it.from.distance(it.to)).fold(0.0, f64::max);
        let placed = |step: &Step| (((step.middle().y / reach_m).floor(), step.middle().x), *step);
        let mut sorted: Vec<_> = steps.iter().map(placed).collect();
        sorted.par_sort_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let nearest_m = |(index, &((strip, east_m), step)): (usize, &((f64, f64), Step))| {
            let next_strip = sorted.partition_point(|it| it.0 < (strip + 1.0, east_m - reach_m));
            let up_to = |first: usize, strip: f64| {
                sorted[first..].iter().take_while(move |it| it.0 <= (strip, east_m + reach_m))
            };
            let mut nearby = up_to(index + 1, strip).chain(up_to(next_strip, strip + 1.0));
            let distances_m =
                nearby.by_ref().take(MAX_NEARBY_STEPS).map(|it| step.distance_m(&it.1));
            let least_m = distances_m.fold(known_m, f64::min);
            if nearby.next().is_some() { least_m.min(self.min_separation_m) } else { least_m }
        };
        let all = sorted.par_iter().with_min_len(1024).enumerate();
        self.between_lines_m = all.map(nearest_m).reduce(|| known_m, f64::min);
    }

    /// The warnings for lines that stray up to `error_m` from their tracks.
    pub fn warnings(&self, error_m: f64) -> Vec<String> {
        let Self { min_separation_m, between_lines_m, from_zone_m, .. } = *self;
        let option = if self.has_cap { "max_waypoints" } else { "tolerance_m" };
        let start =
            format!("{option}: thinned lines stray up to {error_m} m from tracks that come");
        let mut warnings = Vec::new();
        let room_m = (between_lines_m - min_separation_m) / 2.0;
        if error_m > room_m.max(0.0) {
            warnings.push(format!(
                "{start} within {between_lines_m:.2} m of each other, so two lines could be nearer \
                 than min_separation_m ({min_separation_m} m); {}, or fly with a min_separation_m \
                 that is {:.1} m more than you need",
                self.remedy(room_m),
                (20.0 * error_m).ceil() / 10.0,
            ));
        }
        if let Some(zone) = self.nearest_zone.as_ref().filter(|_| error_m > from_zone_m) {
            warnings.push(format!(
                "{start} within {from_zone_m:.2} m of {zone}, so a line could enter it; {}, or fly \
                 with the zone {:.1} m larger",
                self.remedy(from_zone_m),
                (10.0 * error_m).ceil() / 10.0,
            ));
        }
        warnings
    }

    /// How to keep the error within `room_m`.
    fn remedy(&self, room_m: f64) -> String {
        // The error that is stated for a line may be up to 2% above its tolerance, and is rounded up.
        let tolerance_m = ((room_m - 0.001) / 1.02 * 100.0).floor() / 100.0;
        match (tolerance_m >= PRECISION_M, self.has_cap) {
            (true, true) => {
                format!("use a tolerance_m of {tolerance_m} or less in place of max_waypoints")
            }
            (true, false) => format!("set tolerance_m to {tolerance_m} or less"),
            (false, _) => "leave the lines unthinned with a higher sample_hz".into(),
        }
    }
}

/// The step of each row that is in both samples. Their rows are in rising order.
fn steps_between(before: &Sample, after: &Sample) -> Vec<Step> {
    let mut earlier = before.drones.iter().enumerate().peekable();
    let step = |(row, drone)| {
        while earlier.next_if(|&(_, other)| other < drone).is_some() {}
        let (earlier_row, _) = earlier.next_if(|&(_, other)| other == drone)?;
        Some(Step { from: before.position(earlier_row), to: after.position(row) })
    };
    after.drones.iter().enumerate().filter_map(step).collect()
}
