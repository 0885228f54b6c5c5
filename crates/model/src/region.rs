//! A part of the ground plane.

use geo::{BoundingRect, InteriorPoint, Intersects, MultiPolygon, Point};
use glam::DVec2;

/// An area in local meters. Circles stay analytic: a polygon would fall short of a large one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Region {
    /// A disk.
    Circle {
        /// East and north.
        center: DVec2,
        /// Above zero.
        radius_m: f64,
    },
    /// At least one polygon, perhaps with holes.
    Polygons(#[serde(with = "crate::snapshot::polygons")] MultiPolygon<f64>),
}

impl Region {
    /// Whether the point is inside or on the edge.
    pub fn contains(&self, point: DVec2) -> bool {
        match self {
            Self::Circle { center, radius_m } => center.distance(point) <= *radius_m,
            Self::Polygons(polygons) => polygons.intersects(&Point::new(point.x, point.y)),
        }
    }

    /// A point inside, however thin it is.
    pub fn some_point(&self) -> DVec2 {
        match self {
            Self::Circle { center, .. } => *center,
            Self::Polygons(polygons) => {
                polygons.interior_point().map_or(DVec2::ZERO, |point| point.x_y().into())
            }
        }
    }

    /// The south-west and north-east corners of the box around it.
    pub fn bounds(&self) -> (DVec2, DVec2) {
        match self {
            Self::Circle { center, radius_m } => (center - *radius_m, center + *radius_m),
            Self::Polygons(polygons) => {
                polygons.bounding_rect().map_or_else(Default::default, |rect| {
                    (DVec2::new(rect.min().x, rect.min().y), DVec2::new(rect.max().x, rect.max().y))
                })
            }
        }
    }
}
