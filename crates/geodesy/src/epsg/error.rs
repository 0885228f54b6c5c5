//! Why a system or a position was refused.

/// Each message names the value and the fix. The caller adds the field.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The text names no code.
    #[error("must be an EPSG code such as EPSG:3414, not {0:?}")]
    NotACode(String),
    /// This build has no PROJ.
    #[error(
        "EPSG:{0} needs PROJ, which is not built into this swarmtrack; use WGS 84, the Docker \
         image, or a build with `cargo build --release --features proj`"
    )]
    NotBuilt(u32),
    /// PROJ cannot read its register.
    #[error(
        "PROJ cannot read its database proj.db; unset PROJ_DATA, or set it to that file's folder"
    )]
    NoDatabase,
    /// The register has no such system.
    #[error("EPSG:{0} is not a coordinate system that PROJ can reach from WGS 84; check the code")]
    Unknown(u32),
    /// It is vertical, geocentric or compound.
    #[error(
        "EPSG:{0} is not a projected or geographic system; name a horizontal one such as \
         EPSG:3414, since heights are not transformed"
    )]
    NotHorizontal(u32),
    /// The system's formulas break down there.
    #[error("EPSG:{code} cannot express the position ({x}, {y}); choose a system for that area")]
    OutOfReach {
        /// The system's.
        code: u32,
        /// As it was given.
        x: f64,
        /// As it was given.
        y: f64,
    },
}
