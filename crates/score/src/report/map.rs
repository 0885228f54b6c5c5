//! The page's map, in the mission's local meters with north up: zones, some tracks, and a symbol
//! for each episode and false alert.

use std::collections::{BTreeSet, HashSet};

use glam::DVec2;
use swarmtrack_model::{Region, Zone};
use swarmtrack_output::escape_attribute as escape;

use super::charts::{WIDTH, round_step, svg};
use super::{Mark, MarkKind};
use crate::Score;

const SIZE: DVec2 = DVec2::new(WIDTH, 470.0);
const MARGIN: f64 = 28.0;

/// With more zones in view than this, their names would hide the map.
const MAX_NAMED_ZONES: usize = 20;

/// Symbols of one outcome that are within this many pixels are drawn once, which bounds the page.
const SYMBOL_SPACING: f64 = 4.0;

/// Turns local meters into pixels.
struct View {
    center: DVec2,
    pixels_per_m: f64,
}

impl View {
    fn around(points: impl Iterator<Item = DVec2>) -> Self {
        let corners = points.map(|point| (point, point));
        let (low, high) = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let scales = (SIZE - 2.0 * MARGIN) / (high - low).max(DVec2::splat(100.0));
        Self { center: (low + high) / 2.0, pixels_per_m: scales.min_element() }
    }

    fn pixel(&self, point: DVec2) -> DVec2 {
        SIZE / 2.0 + (point - self.center) * DVec2::new(1.0, -1.0) * self.pixels_per_m
    }

    fn shows(&self, zone: &Zone) -> bool {
        let (low, high) = zone.region.bounds();
        let (one, other) = (self.pixel(low), self.pixel(high));
        one.min(other).cmple(SIZE).all() && one.max(other).cmpge(DVec2::ZERO).all()
    }

    /// SVG path data, without the points that fall within a pixel of the one before.
    fn path(&self, points: impl Iterator<Item = DVec2>) -> String {
        let mut pixels = Vec::from_iter(points.map(|point| self.pixel(point)));
        pixels.dedup_by(|next, kept| next.distance(*kept) < 1.0);
        let verb = |at| if at == 0 { 'M' } else { 'L' };
        pixels
            .iter()
            .enumerate()
            .map(|(at, it)| format!("{}{:.1} {:.1}", verb(at), it.x, it.y))
            .collect()
    }

    fn zone(&self, zone: &Zone) -> String {
        let title = format!("<title>{}</title>", escape(&zone.name));
        match &zone.region {
            Region::Circle { center, radius_m } => {
                let (DVec2 { x, y }, radius) = (self.pixel(*center), radius_m * self.pixels_per_m);
                format!(
                    r#"<circle class="zone" cx="{x:.1}" cy="{y:.1}" r="{radius:.1}">{title}</circle>"#
                )
            }
            Region::Polygons(polygons) => {
                let rings =
                    polygons.iter().flat_map(|it| it.interiors().iter().chain([it.exterior()]));
                let outlines =
                    rings.map(|ring| self.path(ring.coords().map(|it| it.x_y().into())) + "Z");
                format!(r#"<path class="zone" d="{}">{title}</path>"#, String::from_iter(outlines))
            }
        }
    }

    fn scale_bar(&self) -> String {
        let length_m = round_step(60.0 / self.pixels_per_m);
        let (pixels, y) = (length_m * self.pixels_per_m, SIZE.y - 12.0);
        let (text_x, text_y) = (18.0 + pixels, y + 4.0);
        format!(
            r#"<path class="scale" d="M12 {y}h{pixels:.1}"/><text x="{text_x:.1}" y="{text_y}">{length_m} m, north up</text>"#
        )
    }
}

/// Each outcome has a shape of its own, so that it does not depend on color.
pub(super) fn symbol(outcome: MarkKind, DVec2 { x, y }: DVec2, title: &str) -> String {
    let outline = match outcome {
        MarkKind::Excused => "m-2.5 -2.5h5v5h-5z",
        MarkKind::Detected => "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0 -6 0",
        MarkKind::False => "m0 -6.5l6 11h-12z",
        MarkKind::Missed => "m0 -2l4 -4l2 2l-4 4l4 4l-2 2l-4 -4l-4 4l-2 -2l4 -4l-4 -4l2 -2z",
    };
    let class = outcome.word();
    format!(r#"<path class="{class}" d="M{x:.1} {y:.1}{outline}"><title>{title}</title></path>"#)
}

pub(super) fn draw(score: &Score) -> String {
    let figures = &score.figures;
    let trail_points = figures.trails.iter().flat_map(|(_, points)| points.iter().copied());
    let view = View::around(figures.marks.iter().filter_map(|it| it.position).chain(trail_points));
    let zones = Vec::from_iter(figures.zones.iter().filter(|zone| view.shows(zone)));
    let mut parts = Vec::from_iter(zones.iter().map(|zone| view.zone(zone)));
    for (_, points) in &figures.trails {
        parts.push(format!(r#"<path class="trail" d="{}"/>"#, view.path(points.iter().copied())));
    }
    let mut drawn = HashSet::new();
    for outcome in MarkKind::ALL {
        for Mark { kind, t_s, position, .. } in
            figures.marks.iter().filter(|it| it.outcome == outcome)
        {
            let Some(pixel) = position.map(|it| view.pixel(it)) else { continue };
            if drawn.insert((outcome, (pixel / SYMBOL_SPACING).as_ivec2())) {
                parts.push(symbol(
                    outcome,
                    pixel,
                    &format!("{} {kind} at {t_s:.1} s", outcome.word()),
                ));
            }
        }
    }
    let mut named = BTreeSet::new();
    for zone in
        zones.iter().filter(|zone| zones.len() <= MAX_NAMED_ZONES && named.insert(&zone.name))
    {
        let (low, high) = zone.region.bounds();
        let top = view.pixel(DVec2::new((low.x + high.x) / 2.0, high.y)) - DVec2::Y * 5.0;
        let DVec2 { x, y } = top.clamp(DVec2::splat(14.0), SIZE - 14.0);
        parts.push(format!(
            r#"<text class="zone-name" x="{x:.0}" y="{y:.0}">{}</text>"#,
            escape(&zone.name)
        ));
    }
    parts.push(view.scale_bar());
    svg("A map of the episodes and false alerts", SIZE.y, &parts)
}
