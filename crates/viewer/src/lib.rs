//! Internal to swarmtrack, and free to change: the viewer's files and the example missions.

/// A file that was embedded when this crate was built.
#[derive(Clone, Copy, Debug)]
pub struct File {
    /// Below its folder, with `/` between the parts.
    pub path: &'static str,
    /// All of it.
    pub bytes: &'static [u8],
}

/// The built page, with `index.html` at its root. It is empty in a build without the viewer.
pub static BUNDLE: &[File] = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

/// The example missions, by name.
pub static MISSIONS: &[File] = include!(concat!(env!("OUT_DIR"), "/missions.rs"));

/// A page that says how to get the viewer, for a build without it.
pub static ABSENT: &str = include_str!("absent.html");
