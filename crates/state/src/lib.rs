//! Internal to swarmtrack, and free to change: the folders in which a server keeps simulations and
//! jobs. It knows how to write a file safely, and not what is in it.

mod durable;
mod folder;
mod temporary;

pub use durable::{PARTIAL, create_folder, list, sync_parent, write_atomically};
pub use folder::{StateFolder, set_program};
pub use temporary::TemporaryFolder;
