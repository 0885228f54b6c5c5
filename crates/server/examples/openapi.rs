//! Prints the text of `openapi/swarmtrack.json`.

fn main() {
    print!("{}", swarmtrack_server::openapi_json());
}
