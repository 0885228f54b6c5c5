//! What is in force in a simulation, and who flies with whom, as JSON for a client that draws it.

mod features;
mod shapes;

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};
use swarmtrack_model::{Airspace, Appearance, FlockState, Group, Roster, Rules, Scene};
use swarmtrack_run::Run;
use utoipa::ToSchema;

use self::features::Features;
use self::shapes::Shapes;
use crate::Simulation;

/// A copy of the scene. It is taken between two ticks, and encoded later so that the next tick does
/// not wait.
#[derive(Clone, Debug)]
pub struct SceneSnapshot {
    t_s: f64,
    airspace: Airspace,
    scene: Scene,
    roster: Arc<Roster>,
}

/// What is in force now, as a GeoJSON FeatureCollection. The server describes it as `Scene`.
#[derive(Debug, Serialize)]
pub struct SceneJson {
    r#type: &'static str,
    simulation: String,
    t_s: f64,
    origin: [f64; 3],
    wind: Value,
    flocks: Vec<Value>,
    features: Vec<Value>,
}

impl SceneSnapshot {
    /// For [`Simulation::inspect`].
    pub fn take(run: &Run, t_s: f64) -> Self {
        let airspace = run.plan().scenario.airspace.clone();
        Self { t_s, airspace, scene: run.scene(), roster: run.roster().clone() }
    }

    /// Tethers are drawn between their drones in the newest frame.
    pub fn to_json(&self, simulation: &Simulation) -> SceneJson {
        let Self { t_s, airspace, scene, roster } = self;
        let (shapes, newest) = (Shapes(simulation.local_frame()), simulation.newest());
        let draw = Features { shapes, airspace, roster, newest: &newest.truth().frame };
        let features = [draw.airspace()]
            .into_iter()
            .chain(scene.things.iter().map(|thing| draw.thing(thing)))
            .chain(scene.routes.iter().map(|route| draw.route(route)));
        SceneJson {
            r#type: "FeatureCollection",
            simulation: simulation.id().into(),
            t_s: *t_s,
            origin: shapes.position(glam::DVec3::ZERO),
            wind: json!({"from_deg": scene.wind.from_deg, "speed_mps": scene.wind.speed_mps}),
            flocks: scene.flocks.iter().map(|state| flock(state, roster)).collect(),
            features: features.collect(),
        }
    }
}

fn flock(state: &FlockState, roster: &Roster) -> Value {
    macro_rules! rules {
        ($($name:ident),*) => {{
            // Destructured, so that forgetting a new rule here does not compile.
            let Rules { $($name),* } = state.rules;
            json!({$(stringify!($name): $name),*})
        }};
    }
    let rules = rules!(
        separation, alignment, cohesion, wander, leadership, slipstream, radius_m, spacing_m,
        view_deg
    );
    let Appearance { shape, color, flockable } = &state.appearance;
    json!({
        "name": roster.entries()[state.entry].name,
        "drone_count": state.drone_count,
        "speed_mps": state.speed_mps,
        "rules": rules,
        "shape": shape,
        "color": color,
        "flockable": flockable,
    })
}

/// A copy of the groups, taken like a [`SceneSnapshot`].
#[derive(Clone, Debug)]
pub struct GroupsSnapshot {
    groups: Vec<Group>,
    roster: Arc<Roster>,
}

/// Who flies with whom, as of the last whole second.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Groups)]
pub struct GroupsJson {
    #[schema(inline)]
    groups: Vec<GroupJson>,
}

#[derive(Debug, Serialize, ToSchema)]
struct GroupJson {
    /// For a command's `select`.
    id: u64,
    size: usize,
    /// The longitude, latitude and ellipsoidal height of its drones' mean position.
    center: [f64; 3],
    drones: Vec<String>,
}

impl GroupsSnapshot {
    /// For [`Simulation::inspect`].
    pub fn take(run: &Run, _t_s: f64) -> Self {
        Self { groups: run.groups(), roster: run.roster().clone() }
    }

    /// Gives the drones their names, and each center its longitude and latitude.
    pub fn to_json(&self, simulation: &Simulation) -> GroupsJson {
        let group = |group: &Group| GroupJson {
            id: group.id,
            size: group.drones.len(),
            center: Shapes(simulation.local_frame()).position(group.center),
            drones: group.drones.iter().map(|&drone| self.roster.drone_name(drone)).collect(),
        };
        GroupsJson { groups: self.groups.iter().map(group).collect() }
    }
}
