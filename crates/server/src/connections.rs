//! The accept loop. `axum::serve` has no header timeout, connection cap or bound on its shutdown.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::Limits;
use crate::socket::{Breaker, Socket};

/// Bounds a request's head, and what hyper queues for one client.
const BUFFER_BYTES: usize = 128 * 1024;

/// The pause after a failed accept. The usual cause is a lack of descriptors, which takes time to pass.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Serves until `stop` is ready, then gives open responses `limits.drain` to finish.
pub async fn accept(
    listener: TcpListener,
    app: Router,
    limits: Limits,
    stop: impl Future<Output = ()>,
) {
    let (announce_stop, stopping) = watch::channel(());
    let mut open = JoinSet::new();
    let mut stop = pin!(stop);
    loop {
        tokio::select! {
            () = &mut stop => break,
            Some(_) = open.join_next() => {}
            // At the cap, newcomers wait in the kernel's backlog until a connection ends.
            accepted = listener.accept(), if open.len() < limits.connections => match accepted {
                Ok((stream, _)) => {
                    open.spawn(converse(stream, app.clone(), limits, stopping.clone()));
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(ACCEPT_PAUSE).await;
                }
            },
        }
    }
    drop(listener);
    tracing::info!(connections = open.len(), "stopping");
    drop(announce_stop);
    open.join_all().await;
}

async fn converse(
    stream: TcpStream,
    app: Router,
    limits: Limits,
    mut stopping: watch::Receiver<()>,
) {
    let breaker = Breaker::default();
    let socket = Socket::new(stream, limits.write_timeout, breaker.clone());
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(limits.header_timeout)
            .max_buf_size(BUFFER_BYTES)
            .serve_connection(TokioIo::new(socket), TowerToHyperService::new(app))
    );
    let ended = tokio::select! {
        ended = connection.as_mut() => Ok(ended),
        _ = stopping.changed() => {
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
