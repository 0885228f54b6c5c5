//! The accept loop. `axum::serve` has no header timeout, connection cap or bound on its shutdown.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};

use crate::Limits;
use crate::shutdown::{Shutdown, ShutdownWatch};
use crate::socket::{Breaker, Socket};

/// Bounds a request's head, and what hyper queues for one client.
const BUFFER_BYTES: usize = 128 * 1024;

/// The pause after a failed accept. The usual cause is a lack of descriptors, which takes time to pass.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// After the drain, the time for responses that are still open to be broken off.
const BREAK_OFF: Duration = Duration::from_millis(250);

/// Serves until `stop` is ready, then gives open responses and sockets `limits.drain` to finish.
pub async fn accept(
    listener: TcpListener,
    app: Router,
    limits: Limits,
    shutdown: Shutdown,
    stop: impl Future<Output = ()>,
) {
    let places = Arc::new(Semaphore::new(limits.connections));
    let mut stop = pin!(stop);
    loop {
        // At the cap, newcomers wait in the kernel's backlog until a connection ends.
        let next = async { (places.clone().acquire_owned().await, listener.accept().await) };
        match tokio::select! { () = &mut stop => break, next = next => next } {
            (Ok(place), Ok((stream, _))) => {
                tokio::spawn(converse(stream, place, app.clone(), limits, shutdown.watch()));
            }
            (_, Err(error)) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_PAUSE).await;
            }
            (Err(_), _) => unreachable!("nothing closes the semaphore"),
        }
    }
    drop(listener);
    tracing::info!(connections = limits.connections - places.available_permits(), "stopping");
    let _ = timeout(limits.drain + BREAK_OFF, shutdown.drain()).await;
}

async fn converse(
    stream: TcpStream,
    place: OwnedSemaphorePermit,
    app: Router,
    limits: Limits,
    mut stopping: ShutdownWatch,
) {
    let breaker = Breaker::default();
    let socket = Socket::new(stream, limits.write_timeout, breaker.clone(), place);
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(limits.header_timeout)
            .max_buf_size(BUFFER_BYTES)
            .max_header_size(BUFFER_BYTES)
            .serve_connection(TokioIo::new(socket), TowerToHyperService::new(app))
            .with_upgrades()
    );
    let ended = tokio::select! {
        ended = connection.as_mut() => Ok(ended),
        () = stopping.requested() => {
            connection.as_mut().graceful_shutdown();
            timeout(limits.drain, connection.as_mut()).await
        }
    };
    match ended {
        Ok(Ok(())) => {}
        // These come between responses, where a reset could discard the end of the one before.
        Ok(Err(error)) if error.is_timeout() || error.is_parse() => {
            tracing::debug!(%error, "no request came")
        }
        Ok(Err(_)) | Err(_) => breaker.trip(),
    }
}
