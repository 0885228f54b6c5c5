//! Which handler answers which path, and what every other request is told.

pub mod about;
pub mod check;
pub mod docs;
pub mod events;
pub mod health;
pub mod import;
pub mod score;
pub mod tracks;
pub mod viewer;

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{Method, StatusCode, Uri};
use axum::middleware;
use axum::routing::{get, post};
use swarmtrack_jobs::Jobs;
use swarmtrack_live::Simulations;
use swarmtrack_settings::{BasePath, FeedSettings, Limits, Settings};
use swarmtrack_state::StateFolder;
use tokio::sync::Semaphore;

use crate::access::{self, Access};
use crate::observe::observe;
use crate::pool::ThreadPool;
use crate::problem::Problem;
use crate::reading::ReadingBudget;
use crate::shutdown::Shutdown;
use crate::state::StateHealth;
use crate::temp_disk::TempDisk;

/// What handlers share.
#[derive(Clone, Debug)]
pub struct App {
    pub limits: Limits,
    /// Leads every link. Routes never have it, since the proxy strips it.
    pub base_path: BasePath,
    pub description: docs::Description,
    /// Parses and plans missions. It is separate from `run_pool`, so that a bad mission gets its
    /// error even while the server is full.
    pub parse_pool: ThreadPool,
    pub run_pool: ThreadPool,
    /// Places the flocks of new simulations.
    pub start_pool: ThreadPool,
    /// Reads commands and writes positions, so that no mission keeps a simulation's clients waiting.
    pub live_pool: ThreadPool,
    pub reading: ReadingBudget,
    pub temp_disk: TempDisk,
    /// A permit for each byte of request body that may be held.
    pub upload_memory: Arc<Semaphore>,
    pub shutdown: Shutdown,
    pub viewer: viewer::Viewer,
    pub simulations: Simulations,
    pub state: StateHealth,
    pub feeds: Arc<FeedSettings>,
    pub jobs: Arc<Jobs>,
    /// A permit for each WebSocket that may be open.
    pub sockets: Arc<Semaphore>,
}

impl App {
    pub fn new(settings: &Settings, jobs: Jobs, state: Option<Arc<StateFolder>>) -> Self {
        let (limits, feeds) = (settings.limits, settings.feeds.clone());
        feeds.names().iter().for_each(|name| swarmtrack_feed::register_meters(name));
        Self {
            limits,
            base_path: settings.base_path.clone(),
            description: docs::Description::default(),
            parse_pool: ThreadPool::new("missions being read", limits.runs, limits.queue_timeout)
                .in_background(),
            run_pool: ThreadPool::new("runs at once", limits.runs, limits.queue_timeout)
                .in_background(),
            start_pool: ThreadPool::new(
                "simulations being started",
                limits.runs,
                limits.queue_timeout,
            ),
            live_pool: ThreadPool::new(
                "requests to simulations",
                limits.runs,
                limits.queue_timeout,
            ),
            reading: ReadingBudget::new(&limits),
            temp_disk: TempDisk::new(limits.temp_bytes),
            upload_memory: Arc::new(Semaphore::new(limits.all_bodies_bytes)),
            shutdown: Shutdown::default(),
            viewer: viewer::Viewer::new(settings),
            simulations: Simulations::new(limits, state.clone()),
            state: StateHealth::new(state),
            feeds: feeds.into(),
            jobs: jobs.into(),
            sockets: Arc::new(Semaphore::new(limits.sockets)),
        }
    }
}

pub fn router(access: Access, app: App) -> Router {
    Router::new()
        .route("/v1/tracks", get(tracks::from_query).post(tracks::from_body))
        .route("/v1/events", post(events::answer_key))
        .route("/v1/check", post(check::check))
        .route("/v1/import", post(import::import))
        .route("/v1/score", post(score::score))
        .route("/v1/info", get(about::info))
        .route("/metrics", get(about::metrics))
        .route("/healthz", get(health::alive))
        .route("/readyz", get(health::ready))
        .route("/openapi.json", get(docs::spec))
        .route("/docs", get(docs::page))
        .route("/docs/", get(docs::redirect))
        .route("/docs/{file}", get(docs::asset))
        .route("/", get(viewer::page))
        .route("/viewer/missions.json", get(viewer::gallery))
        .route("/viewer/{file}", get(viewer::asset))
        .merge(crate::live::routes())
        .merge(crate::jobs::routes())
        .fallback(not_found)
        .method_not_allowed_fallback(wrong_method)
        .layer(middleware::from_fn_with_state(access, access::guard))
        .layer(middleware::from_fn(observe))
        .with_state(app)
}

async fn not_found(State(App { base_path, .. }): State<App>, uri: Uri) -> Problem {
    let path = uri.path();
    let advice = if !base_path.is_empty() && path.starts_with(&format!("{base_path}/")) {
        format!(
            "the proxy must strip the base_path {base_path} (in nginx, end proxy_pass with a slash), \
             and a client that bypasses the proxy must leave it out"
        )
    } else {
        format!("tracks come from {base_path}/v1/tracks, and {base_path}/docs lists every route")
    };
    Problem::new(StatusCode::NOT_FOUND, format!("there is no route {path}: {advice}"))
}

async fn wrong_method(method: Method, uri: Uri) -> Problem {
    let detail =
        format!("{} does not take {method}: the Allow header lists what it takes", uri.path());
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, detail)
}
