//! The accept loop. `axum::serve` has no header timeout, connection cap or bound on its shutdown.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use swarmtrack_settings::Limits;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};

use crate::shutdown::{Shutdown, ShutdownWatch};
use crate::socket::{ResetFlag, Socket};

/// Bounds a request's head, and what hyper queues for one client.
const BUFFER_BYTES: usize = 128 * 1024;

/// The pause after a failed accept. The usual cause is a lack of descriptors, which takes time to pass.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// After the drain, the time allowed for aborting responses that are still open.
const ABORT_TIME: Duration = Duration::from_millis(250);

/// Serves until `stop` is ready, then gives open responses and sockets `limits.drain` to finish.
pub async fn accept(
    listener: TcpListener,
    app: Router,
    limits: Limits,
    shutdown: Shutdown,
    stop: impl Future<Output = ()>,
) {
    let permits = Arc::new(Semaphore::new(limits.connections));
    let mut stop = pin!(stop);
    loop {
        // At the cap, newcomers wait in the kernel's backlog until a connection ends.
        let next = async { (permits.clone().acquire_owned().await, listener.accept().await) };
        match tokio::select! { () = &mut stop => break, next = next => next } {
            (Ok(permit), Ok((stream, _))) => {
                tokio::spawn(serve_connection(
                    stream,
                    permit,
                    app.clone(),
                    limits,
                    shutdown.clone(),
                    shutdown.watch(),
                ));
            }
            (_, Err(error)) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_PAUSE).await;
            }
            (Err(_), _) => unreachable!("nothing closes the semaphore"),
        }
    }
    drop(listener);
    tracing::info!(connections = limits.connections - permits.available_permits(), "stopping");
    let _ = timeout(limits.drain + ABORT_TIME, shutdown.drain()).await;
}

async fn serve_connection(
    stream: TcpStream,
    permit: OwnedSemaphorePermit,
    app: Router,
    limits: Limits,
    shutdown: Shutdown,
    mut stopping: ShutdownWatch,
) {
    let reset = ResetFlag::default();
    let socket = Socket::new(stream, limits.write_timeout, reset.clone(), permit);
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
        // These errors come between responses, so close normally: a reset could discard the end of
        // the previous response.
        Ok(Err(error)) if error.is_timeout() || error.is_parse() => {
            tracing::debug!(%error, "no request came")
        }
        Ok(Err(_)) => reset.set(),
        Err(_) => {
            shutdown.note_overdue();
            tracing::warn!("a response was broken off, since it outlasted limits.drain_s");
            reset.set();
        }
    }
}
