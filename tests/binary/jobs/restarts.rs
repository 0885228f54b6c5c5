//! The jobs of a server without NATS, across restarts.

use std::fs;

use super::{ENDLESS, Job, QUICK, QUICK_RESULTS, SLOW, SLOW_RESULTS};
use crate::product::{SMALL, Server};
use crate::state::{State, another_build, cut_in_half};

#[test]
fn jobs_come_back_as_they_were_and_an_unfinished_one_keeps_its_sectors() {
    let state = State::new();
    let server = state.serve(&[]);
    let [done, removed] = [QUICK, SMALL].map(|mission| Job::submit(&server, "", mission));
    removed.ends_as(&server, "done");
    let canceled = Job::submit(&server, "", ENDLESS);
    assert_eq!([removed.delete(&server), canceled.delete(&server)], [204, 200]);
    let (before, unfinished) = (done.status(&server), Job::submit(&server, "", SLOW));
    server.log_with(&format!("{}\" sector=1}}: taken", unfinished.id()));
    drop(server);

    let server = state.serve(&[]);
    assert_eq!(done.status(&server), before);
    done.gives(&server, &QUICK_RESULTS);
    canceled.ends_as(&server, "canceled");
    server.get(&removed.0).problem(404);
    unfinished.gives(&server, &SLOW_RESULTS);
    assert!(!server.log_with("").contains("sector=0}: taken"));
}

#[test]
fn a_kill_uses_an_attempt_and_an_orderly_stop_does_not() {
    let (state, one_attempt) = (State::new(), [("SWARMTRACK_JOBS_ATTEMPTS", "1")]);
    let mut server = state.serve(&one_attempt);
    let job = Job::submit(&server, "", ENDLESS);
    server.log_with("taken");
    server.process.signal("TERM");
    assert!(server.process.ended().success());
    state.serve(&one_attempt).log_with("taken attempt=1");
    assert!(job.fails(&state.serve(&one_attempt)).contains("fell silent"));
}

#[test]
fn another_build_starts_an_unfinished_job_over() {
    let state = State::new();
    let server = state.serve(&[]);
    let job = Job::submit(&server, "", SLOW);
    server.log_with("sector=1}: taken");
    drop(server);
    let (mut command, _program) = another_build();
    let server = state.serve_with(&mut command);
    job.gives(&server, &SLOW_RESULTS);
    assert!(server.log_with("starts over").contains("sector=0}: taken"));
    // The spec, and one attempt at each sector.
    assert_eq!(fs::read_dir(state.path().join("store/jobs").join(job.id())).unwrap().count(), 3);
}

#[test]
fn a_damaged_record_costs_only_its_own_job_and_is_kept() {
    let state = State::new();
    let server = state.serve(&[]);
    let [damaged, whole] = [SMALL, QUICK].map(|mission| Job::submit(&server, "", mission));
    whole.ends_as(&server, "done");
    drop(server);
    let file = state.path().join(format!("records/job.{}", damaged.id()));
    let left = cut_in_half(&file);

    let server = state.serve(&[]);
    server.log_with(&format!("{} is damaged", file.display()));
    assert!(damaged.fails(&server).contains("damaged"));
    whole.gives(&server, &QUICK_RESULTS);
    assert_eq!(state.damaged(), [left]);
}

#[test]
fn a_start_clears_the_temporary_folder_of_a_killed_server_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let start = || Server::with(&[("TMPDIR", folder.path().to_str().unwrap())]);
    let [living, killed] = [start(), start()];
    let [job, _] = [&living, &killed].map(|server| Job::submit(server, "", QUICK));
    drop(killed);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    start().log_with("which a killed server left");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    job.gives(&living, &QUICK_RESULTS);
}
