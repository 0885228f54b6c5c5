//! The config file, with its feeds' addresses and headers. It is only read: nothing is opened.
#![no_main]

use swarmtrack_settings::Sources;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // These keys would make it read whatever path the search invents.
    let text = swarmtrack_input::decode(bytes).unwrap_or_default().to_lowercase();
    if ["template", "ca_file", "\\u00", "\\x"].iter().any(|word| text.contains(word)) {
        return;
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    if let Err(errors) = (Sources { config: Some(file.path().into()), ..Sources::default() }).read()
    {
        assert!(!errors.is_empty());
    }
});
