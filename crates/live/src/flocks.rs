//! One frame as a row for each flock. It is made when a reader first asks, and shared by all views.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::Sample;
use swarmtrack_output::{Frame, Options, WrittenPoints};
use tokio::sync::OnceCell;
use tokio::task::spawn_blocking;

use crate::{Clock, EncodeError, View};

/// The text of every flock's Point, once some view has written it.
pub(crate) type SharedPoints = OnceLock<Result<WrittenPoints, EncodeError>>;

#[derive(Debug)]
pub(crate) struct Flocks {
    truth: Arc<Sample>,
    frame: OnceCell<Result<Arc<Frame>, EncodeError>>,
    /// Weak, so that the text takes memory only while views are being encoded from it.
    points: Mutex<Vec<(Options, Clock, Weak<SharedPoints>)>>,
}

impl Flocks {
    pub fn new(truth: Sample) -> Self {
        Self { truth: truth.into(), frame: OnceCell::new(), points: Mutex::default() }
    }

    pub async fn frame(&self, local: &LocalFrame) -> Result<Arc<Frame>, EncodeError> {
        let make = || async {
            let (local, truth) = (local.clone(), self.truth.clone());
            Ok(spawn_blocking(move || Frame::of_flocks(&local, &truth)).await??.into())
        };
        self.frame.get_or_init(make).await.clone()
    }

    /// The same cell for all views that write a Point as this one does, and hold it at one time.
    pub fn points(&self, view: &View) -> Arc<SharedPoints> {
        let mut all = self.points.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|(.., points)| points.strong_count() > 0);
        let mut alike = all
            .iter()
            .filter(|(options, clock, _)| (options, *clock) == (&view.options, view.clock));
        alike.find_map(|(.., points)| points.upgrade()).unwrap_or_else(|| {
            let points = Arc::default();
            all.push((view.options.clone(), view.clock, Arc::downgrade(&points)));
            points
        })
    }
}
