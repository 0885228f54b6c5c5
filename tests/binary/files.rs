//! What `-o` does to the file system.

use std::fs;
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::process::Output;

use tempfile::TempDir;

use crate::product::{
    LONG, Running, SMALL, printed, refusal, shell, succeeded, swarmtrack, wait_until,
};

/// A folder that starts with `m.json`, and an `out` that says "old".
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("m.json"), SMALL).unwrap();
        fs::write(folder.path().join("out"), "old").unwrap();
        Self(folder)
    }

    fn run(&self, script: &str) -> Output {
        shell(script, self.0.path())
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn metadata(&self, name: &str) -> fs::Metadata {
        fs::symlink_metadata(self.0.path().join(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    #[track_caller]
    fn assert_untouched(&self) {
        assert_eq!(
            (self.file_count(), self.read("out").as_str(), self.read("m.json").as_str()),
            (2, "old", SMALL)
        );
    }
}

#[test]
fn the_extension_chooses_the_format_unless_a_flag_does() {
    let folder = Folder::new();
    for (name, flag, format) in [
        ("a.geojson", "", "geojson"),
        ("a.NDJSON", "", "ndjson"),
        ("a.jsonl", "", "ndjson"),
        ("a.geojsons", "", "geojsonseq"),
        ("a.csv", "", "csv"),
        ("a.czml", "", "czml"),
        ("a.kml", "", "kml"),
        ("a.rid", "", "rid"),
        ("a.txt", "", "geojson"),
        ("b.geojson", "--format ndjson", "ndjson"),
    ] {
        assert_eq!(succeeded(folder.run(&format!(r#""$0" generate m.json -o {name} {flag}"#))), "");
        assert_eq!(
            folder.read(name),
            printed(&format!("generate - --format {format}"), SMALL),
            "{name}"
        );
    }
}

#[test]
fn a_refused_run_writes_nothing() {
    let folder = Folder::new();
    for (flags, expected) in [
        ("-o out --drones -1", "drones"),
        ("-o a.csv --geometry lines", "csv"),
        ("-o missing/a.geojson", "missing/a.geojson"),
        ("-o .", "folder"),
        ("-o ./m.json", "mission"),
    ] {
        let message = refusal(
            swarmtrack(&format!("generate m.json {flags}")).current_dir(folder.0.path()),
            "",
        );
        assert!(message.contains(expected), "{flags}: {message}");
        folder.assert_untouched();
    }
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let folder = Folder::new();
    let output = folder.run(r#"ulimit -f 16; exec "$0" generate --lat 1 --lon 2 -o out"#);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write out"));
    folder.assert_untouched();
}

#[test]
fn a_signal_leaves_the_old_file() {
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        let folder = Folder::new();
        let mut run =
            Running::start(swarmtrack("generate - -o out").current_dir(folder.0.path()), LONG);
        wait_until("the partial file", || folder.file_count() == 3);
        run.signal(name);
        assert_eq!(run.ended().signal(), Some(number));
        folder.assert_untouched();
    }
}

#[test]
fn a_link_stays_a_link_even_if_it_dangles() {
    let folder = Folder::new();
    let script = r#"mkdir d; ln -s ../out d/a; ln -s ../new d/b; "$0" generate m.json -o d/a && "$0" generate m.json -o d/b"#;
    succeeded(folder.run(script));
    assert!(folder.metadata("d/a").is_symlink() && folder.metadata("d/b").is_symlink());
    let tracks = printed("generate -", SMALL);
    assert_eq!([folder.read("out"), folder.read("new")], [tracks.clone(), tracks]);
}

#[test]
fn a_fifo_is_written_and_stays_a_fifo() {
    let folder = Folder::new();
    let read =
        succeeded(folder.run(r#"mkfifo pipe; "$0" generate m.json -o pipe & cat pipe; wait $!"#));
    assert_eq!(read, printed("generate -", SMALL));
    assert!(folder.metadata("pipe").file_type().is_fifo());
}

#[test]
fn standard_output_by_name_keeps_the_shells_redirection() {
    let folder = Folder::new();
    succeeded(
        folder.run(r#"{ "$0" generate m.json -o /dev/fd/1 && "$0" generate m.json -o -; } >> out"#),
    );
    assert_eq!(folder.read("out"), format!("old{0}{0}", printed("generate -", SMALL)));
}

#[test]
fn an_old_file_keeps_its_permissions_and_a_new_one_obeys_the_umask() {
    let folder = Folder::new();
    succeeded(folder.run(
        r#"umask 027; chmod 604 out; "$0" generate m.json -o out && "$0" generate m.json -o new"#,
    ));
    assert_eq!(
        ["out", "new"].map(|name| folder.metadata(name).permissions().mode() & 0o777),
        [0o604, 0o640]
    );
}

#[test]
fn a_file_may_reach_its_size_limit_but_not_pass_it() {
    let folder = tempfile::tempdir().unwrap();
    let zone = "{lat: 1, lon: 2, zones: [{area: {file: f}}]}";
    for (words, stdin, mib) in [
        ("check f", "", 256),
        ("check -", zone, 256),
        ("feed - --to - --template f", "{lat: 1, lon: 2}", 4),
    ] {
        // A file of zeros takes no disk, and is refused for them only once its size has passed.
        let refused = |bytes: u64| {
            fs::File::create(folder.path().join("f")).unwrap().set_len(bytes).unwrap();
            refusal(swarmtrack(words).current_dir(&folder), stdin)
        };
        assert!(refused(mib << 20).contains("zero byte"), "{words}");
        assert!(refused((mib << 20) + 1).contains(&format!("{mib} MiB")), "{words}");
    }
}
