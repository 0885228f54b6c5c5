//! The engine's modules depend on each other in one direction only.

use std::fs;
use std::path::Path;

/// The text of a module's files, apart from its tests.
fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path.with_extension("rs")).unwrap(),
    }
}

#[test]
fn a_module_uses_only_the_layers_below_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = source(&root.join("lib"));
    let modules_in = |layer: &'_ str| -> Vec<String> {
        let names = layer.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
        names.map(Into::into).collect()
    };
    let (mut below, mut uses): (Vec<String>, _) = (Vec::new(), 0);
    for layer in lib.split("\n\n").map(modules_in) {
        for module in &layer {
            let text = source(&root.join(module));
            for import in text.lines().filter_map(|line| line.strip_prefix("use crate::")) {
                let used = import.split("::").next().unwrap().split(',');
                for used in used.map(|name| name.trim_matches([' ', '{', '}', ';'])) {
                    assert!(
                        used == module || below.iter().any(|it| it == used),
                        "{module} uses {used}"
                    );
                    uses += 1;
                }
            }
        }
        below.extend(layer);
    }
    assert!(uses > 100, "only {uses} imports were found");
}
