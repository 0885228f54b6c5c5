//! Proposes where a flock's center could be.

use geo::{Area, BoundingRect, Intersects, MultiPolygon, Point};
use glam::{DVec2, DVec3};
use swarmtrack_model::{Region, Rng, Sector, Start};

use super::lattice::Lattice;
use super::request::{NoRoom, PlacementRequest};
use swarmtrack_airspace::Limits;

/// Random points that are tried in a region before it counts as lying outside the airspace.
const SAMPLES: usize = 2000;

/// Successive turns by this angle fill a disk evenly, like a sunflower's seeds.
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

pub(super) struct Candidate {
    pub center: DVec3,
    /// Whether asking again would give the same.
    pub is_fixed: bool,
}

/// Where the seed may put a flock.
#[derive(Clone, Copy)]
pub(super) struct Allowed<'a> {
    /// Whether the origin has yet to be tried.
    pub origin: bool,
    pub boundary: Option<&'a Region>,
    pub sector: Option<Sector>,
}

/// `radius_m` is the room that the flock would like. `spiral` counts the places that its entry has tried.
pub(super) fn propose(
    request: &PlacementRequest,
    (limits, allowed): (&Limits, Allowed),
    lattice: &Lattice,
    radius_m: f64,
    spiral: &mut u32,
    rng: &mut Rng,
) -> Result<Candidate, NoRoom> {
    let middle_m = (limits.floor_m + limits.ceiling_m) / 2.0;
    let leeway_m = (0.8 * (limits.ceiling_m - middle_m) - lattice.half_height_m).max(0.0);
    let inner_m = (limits.radius_m - radius_m).max(0.5 * limits.radius_m);
    let disk = |radius_m| Region::Circle { center: DVec2::ZERO, radius_m };
    let within =
        |region: &Region, rng: &mut Rng| scatter_in(region, allowed.sector, limits.radius_m, rng);
    let level = match &request.spec.start {
        Start::Seeded if request.is_only && allowed.origin && allowed.sector.is_none() => {
            return Ok(Candidate { center: DVec3::Z * middle_m, is_fixed: true });
        }
        Start::At(place) if request.copy == 0 => {
            return Ok(Candidate { center: *place, is_fixed: true });
        }
        Start::At(place) => {
            *spiral = spiral.wrapping_add(1);
            let turns = f64::from(*spiral);
            let level = place.truncate()
                + DVec2::from_angle(turns * GOLDEN_ANGLE) * (1.3 * radius_m * turns.sqrt());
            let level =
                if level.length() <= limits.radius_m { level } else { rng.in_disk() * inner_m };
            return Ok(Candidate { center: level.extend(place.z), is_fixed: false });
        }
        Start::Seeded => match allowed.boundary {
            Some(region) => within(region, rng).ok_or(NoRoom::Outside)?,
            // A cell on the rim may lie wholly outside the inner disk.
            None if allowed.sector.is_some() => within(&disk(inner_m), rng)
                .or_else(|| within(&disk(limits.radius_m), rng))
                .ok_or(NoRoom::Outside)?,
            None => rng.in_disk() * inner_m,
        },
        Start::Within(region) => within(region, rng).ok_or(NoRoom::Outside)?,
    };
    Ok(Candidate { center: level.extend(middle_m + leeway_m * rng.signed()), is_fixed: false })
}

/// A point of the region that is inside the airspace and any sector, every one about as likely.
pub(crate) fn scatter_in(
    region: &Region,
    sector: Option<Sector>,
    radius_m: f64,
    rng: &mut Rng,
) -> Option<DVec2> {
    match &sector {
        Some(cell) => scatter_in_cell(region, cell, radius_m, rng),
        None => scatter(region, radius_m, rng),
    }
}

fn scatter(region: &Region, radius_m: f64, rng: &mut Rng) -> Option<DVec2> {
    let inside = |point: &DVec2| point.length() <= radius_m;
    let points = (0..SAMPLES).filter_map(|attempt| match region {
        // A region may be far larger than the airspace, so later points are drawn from that instead.
        _ if attempt >= SAMPLES / 2 => {
            Some(rng.in_disk() * radius_m).filter(|&point| region.contains(point))
        }
        Region::Circle { center, radius_m } => Some(center + rng.in_disk() * *radius_m),
        Region::Polygons(polygons) => sample_polygons(polygons, rng),
    });
    { points }.find(inside).or_else(|| Some(region.some_point()).filter(inside))
}

/// A sector's cell may hold only a small part of the region.
fn scatter_in_cell(region: &Region, cell: &Sector, radius_m: f64, rng: &mut Rng) -> Option<DVec2> {
    let (low, high) = region.bounds();
    let reach = DVec2::splat(radius_m);
    let (low, high) = (low.max(cell.low).max(-reach), high.min(cell.high).min(reach));
    if low.cmpgt(high).any() {
        return None;
    }
    let mut points = (0..SAMPLES).map(|_| low + (high - low) * DVec2::new(rng.unit(), rng.unit()));
    let hit = points.find(|&point| point.length() <= radius_m && region.contains(point));
    hit.or_else(|| {
        (0..SAMPLES).map_while(|_| scatter(region, radius_m, rng)).find(|&it| cell.contains(it))
    })
}

/// Draws from the boxes of the single polygons, since those may be small and far apart.
fn sample_polygons(polygons: &MultiPolygon<f64>, rng: &mut Rng) -> Option<DVec2> {
    let boxes = || polygons.iter().filter_map(|polygon| Some((polygon, polygon.bounding_rect()?)));
    let mut area_m2 = rng.unit() * boxes().map(|(_, rect)| rect.unsigned_area()).sum::<f64>();
    let (polygon, rect) = boxes().find(|(_, rect)| {
        area_m2 -= rect.unsigned_area();
        area_m2 <= 0.0
    })?;
    let point = Point::new(
        rect.min().x + rect.width() * rng.unit(),
        rect.min().y + rect.height() * rng.unit(),
    );
    polygon.intersects(&point).then(|| point.x_y().into())
}
