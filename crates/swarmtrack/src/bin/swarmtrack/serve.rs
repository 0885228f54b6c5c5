//! `swarmtrack serve`

use std::{env, io};

use swarmtrack_server::{ServeError, Settings};

use crate::arguments::Serve;
use crate::failure::Failure;

pub fn run(arguments: &Serve) -> Result<(), Failure> {
    // Whoever sets it believes that the server is locked.
    if env::var_os("SWARMTRACK_TOKEN").is_some_and(|token| !token.is_empty()) {
        return Err(Failure::bad_input(
            "SWARMTRACK_TOKEN is not built yet, so it would protect nothing: unset it",
        ));
    }
    // Reporting a failed log line would panic when standard error is closed.
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false)
        .init();
    let settings = Settings {
        listen: arguments.listen,
        allow_anonymous: arguments.allow_anonymous,
        ..Settings::default()
    };
    swarmtrack_server::serve(&settings).map_err(|error| match error {
        ServeError::OpenToAll(_) => Failure::bad_input(error.to_string()),
        ServeError::Listen(..) | ServeError::System(_) => Failure::Failed(error.to_string()),
    })
}
