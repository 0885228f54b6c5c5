//! Marks the routes that need the token, by the same rule that enforces it.

use utoipa::openapi::OpenApi;
use utoipa::openapi::security::{HttpAuthScheme, HttpBuilder, SecurityRequirement, SecurityScheme};

use super::responses::problems;
use crate::access::is_guarded;

const SCHEME: &str = "token";

pub fn describe(api: &mut OpenApi) {
    let bearer = HttpBuilder::new().scheme(HttpAuthScheme::Bearer).description(Some(
        "The server's `SWARMTRACK_TOKEN`, if it has one. A browser's WebSocket offers the \
         subprotocols `swarmtrack.v1, bearer.TOKEN` instead.",
    ));
    let components = api.components.get_or_insert_default();
    components.add_security_scheme(SCHEME, SecurityScheme::Http(bearer.build()));
    for (_, item) in api.paths.paths.iter_mut().filter(|(path, _)| is_guarded(path)) {
        let methods =
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete];
        for operation in methods.into_iter().flatten() {
            // The empty requirement stands for a server with no token.
            let token = SecurityRequirement::new(SCHEME, Vec::<String>::new());
            operation.security = Some(vec![token, SecurityRequirement::default()]);
            operation.responses.responses.extend(problems(&[
                ("401", "The server has a token, and the request lacks it."),
                ("403", "The request comes from another site's page, or names a host that is not this server."),
            ]));
        }
    }
}
