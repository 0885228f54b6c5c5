//! The shape of a simulation's scene. `swarmtrack-live` writes it, so these types only describe it,
//! and a test holds the two together.
#![expect(dead_code, reason = "only their schemas are used")]

use utoipa::ToSchema;
use utoipa::openapi::{ObjectBuilder, Ref};

use super::geojson::{AreaGeometry, Geometry, LineString, Point, Position};
use super::{keywords, tags};

/// What is in force now, as a GeoJSON FeatureCollection.
#[derive(ToSchema)]
pub struct Scene {
    #[schema(schema_with = tags::feature_collection)]
    r#type: (),
    /// The simulation's id.
    simulation: String,
    /// The time flown.
    t_s: f64,
    origin: Position,
    wind: SceneWind,
    /// The entries with drones in the air.
    flocks: Vec<SceneFlock>,
    features: Vec<SceneFeature>,
}

#[derive(ToSchema)]
struct SceneWind {
    /// Where it blows from, clockwise from true north.
    from_deg: f64,
    speed_mps: f64,
}

/// An entry of the mission's `flocks`. Where its drones differ, this describes the first.
#[derive(ToSchema)]
struct SceneFlock {
    name: String,
    drone_count: u32,
    speed_mps: f64,
    #[schema(schema_with = rules)]
    rules: (),
    shape: String,
    color: String,
    flockable: bool,
}

/// The property `role` says what it is.
#[derive(ToSchema)]
#[serde(untagged)]
enum SceneFeature {
    Area(SceneArea),
    Path(ScenePath),
    Effector(SceneEffector),
    Tether(SceneTether),
}

/// The airspace, a zone or a modifier pad.
#[derive(ToSchema)]
struct SceneArea {
    #[schema(schema_with = tags::feature)]
    r#type: (),
    geometry: AreaGeometry,
    #[schema(inline)]
    properties: AreaProperties,
}

/// Heights are above the origin. Only a circle has `center` and `radius_m`.
#[derive(ToSchema)]
#[serde(tag = "role", rename_all = "snake_case")]
enum AreaProperties {
    Airspace {
        floor_m: f64,
        ceiling_m: f64,
        #[schema(required = false)]
        center: Position,
        #[schema(required = false)]
        radius_m: f64,
    },
    Zone {
        name: String,
        #[schema(schema_with = zone_kind)]
        kind: (),
        /// Left out if it has none.
        #[schema(required = false)]
        floor_m: f64,
        /// Left out if it has none.
        #[schema(required = false)]
        ceiling_m: f64,
        #[schema(required = false)]
        center: Position,
        #[schema(required = false)]
        radius_m: f64,
    },
    ModifierPad {
        name: String,
        #[schema(schema_with = appearance_changes)]
        set: (),
        #[schema(required = false)]
        center: Position,
        #[schema(required = false)]
        radius_m: f64,
    },
}

/// A flock's route or pattern.
#[derive(ToSchema)]
struct ScenePath {
    #[schema(schema_with = tags::feature)]
    r#type: (),
    geometry: Geometry,
    #[schema(inline)]
    properties: PathProperties,
}

#[derive(ToSchema)]
#[serde(tag = "role", rename_all = "snake_case")]
enum PathProperties {
    Route {
        flock: String,
        #[schema(schema_with = at_end)]
        at_end: (),
    },
    Pattern {
        flock: String,
        #[schema(schema_with = pattern_kind)]
        kind: (),
        #[schema(schema_with = at_end)]
        at_end: (),
    },
}

/// An effector. Its geometry is null if it has no point.
#[derive(ToSchema)]
struct SceneEffector {
    #[schema(schema_with = tags::feature)]
    r#type: (),
    #[schema(required)]
    geometry: Option<Point>,
    #[schema(inline)]
    properties: EffectorProperties,
}

#[derive(ToSchema)]
#[serde(tag = "role", rename_all = "snake_case")]
enum EffectorProperties {
    Effector {
        name: String,
        #[schema(schema_with = effector_kind)]
        kind: (),
        strength: f64,
        /// Only for a `direction`.
        #[schema(required = false)]
        toward_deg: f64,
        /// Left out if it acts everywhere.
        #[schema(required = false)]
        radius_m: f64,
        #[schema(schema_with = select)]
        select: Option<()>,
    },
}

/// A tether, between its drones in the newest frame. Its geometry is null if one of them is missing.
#[derive(ToSchema)]
struct SceneTether {
    #[schema(schema_with = tags::feature)]
    r#type: (),
    #[schema(required)]
    geometry: Option<LineString>,
    #[schema(inline)]
    properties: TetherProperties,
}

#[derive(ToSchema)]
#[serde(tag = "role", rename_all = "snake_case")]
enum TetherProperties {
    Tether {
        name: String,
        #[schema(min_items = 2, max_items = 2)]
        drones: Vec<String>,
        length_m: f64,
    },
}

/// A `line` is drawn as a `path`.
fn pattern_kind() -> ObjectBuilder {
    keywords(&[("path", ()), ("circle", ()), ("box", ())])
}

/// Declares references to the mission's components, which have no Rust types to name them by.
macro_rules! mission_components {
    ($($name:ident = $component:literal,)*) => {$(
        fn $name() -> Ref {
            Ref::from_schema_name($component)
        }
    )*};
}

mission_components! {
    appearance_changes = "LookChanges",
    at_end = "AtEnd",
    effector_kind = "EffectorKind",
    rules = "Rules",
    select = "Select",
    zone_kind = "ZoneKind",
}
