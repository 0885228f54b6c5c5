//! The clients in docs/reference/live.md, run as they are printed.

use std::fs;
use std::process::Command;

use crate::product::{Server, output_of, repository, succeeded};

/// What each example in one language prints, with only its address and its pace changed.
fn outputs(language: &str, command: &[&str]) -> Vec<String> {
    let server = Server::start();
    let page = fs::read_to_string(repository().join("docs/reference/live.md")).unwrap();
    let run = |rest: &str| {
        let code = rest.split("```").next().unwrap();
        let code = code.replace(
            "localhost:8080/v1/live?",
            &format!("{}/v1/live?time_scale=20&", server.address),
        );
        let printed = succeeded(output_of(Command::new(command[0]).args(&command[1..]), &code));
        assert_eq!(printed.matches(" swarm-25 [").count(), 61, "{printed}");
        assert!(printed.contains(" 103.8") || printed.contains("[103.8"), "{printed}");
        printed
    };
    page.split(&format!("```{language}\n")).skip(1).map(run).collect()
}

#[test]
#[ignore = "needs Python's websockets; tests/run runs it"]
fn the_python_client_reads_and_commands_a_swarm() {
    assert!(outputs("python", &["python3", "-"])[0].contains("'type': 'ack'"));
}

#[test]
#[ignore = "needs Node 20.10 or later; tests/run runs it"]
fn the_javascript_clients_read_and_command_a_swarm() {
    let outputs = outputs("js", &["node", "--experimental-websocket", "-"]);
    assert_eq!(outputs.len(), 2);
    assert!(outputs[0].contains("type: 'ack'"));
}
