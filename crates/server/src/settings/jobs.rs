//! `nats`, `store` and `[jobs]`: where jobs are kept, and how workers share them.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use serde_json::{Value as Json, json};
use swarmtrack_jobs::{NatsAddress, StoreAddress, Terms};
use swarmtrack_mission::input::Field;

use super::{Kind, table};

const MAX_BUILD_CHARS: usize = 64;

table! {
    /// How workers share the sectors.
    #[derive(Clone, Debug)]
    pub struct Sharing {
        /// Sectors that one process flies at once.
        slots: Few = Few(1),
        /// How long a silent worker keeps its sector.
        lease: Lease = Lease(Duration::from_secs(20)),
        /// At one sector, before its job fails.
        attempts: Few = Few(5),
        /// Tells apart builds that have one version number.
        build: Build = Build(String::new()),
        /// With no keys for S3, ask the machine's metadata service for some.
        machine_credentials: bool = false,
    }
}

impl Sharing {
    pub fn terms(&self) -> Terms {
        let version = match self.build.0.as_str() {
            "" => env!("CARGO_PKG_VERSION").into(),
            build => format!("{}+{build}", env!("CARGO_PKG_VERSION")),
        };
        let (slots, attempts) = (self.slots.0.into(), self.attempts.0.into());
        Terms { version, slots, lease: self.lease.0, attempts }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Few(u16);

impl Kind for Few {
    fn read(field: &Field<'_>) -> Option<Self> {
        field.whole(1..=1024).map(Self)
    }

    fn show(&self) -> Json {
        json!(self.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Lease(Duration);

impl Kind for Lease {
    const UNIT: &str = "_s";

    fn read(field: &Field<'_>) -> Option<Self> {
        field.number(1.0..=3600.0).map(Duration::from_secs_f64).map(Self)
    }

    fn show(&self) -> Json {
        Kind::show(&self.0)
    }
}

/// It becomes part of a NATS subject.
#[derive(Clone, Debug)]
pub struct Build(String);

impl Kind for Build {
    fn read(field: &Field<'_>) -> Option<Self> {
        let text = field.text()?.trim();
        if text.len() > MAX_BUILD_CHARS
            || !text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        {
            return field.expected("at most 64 of A-Z, a-z, 0-9 and -");
        }
        Some(Self(text.into()))
    }

    fn show(&self) -> Json {
        json!(self.0)
    }
}

impl Kind for Option<NatsAddress> {
    fn read(field: &Field<'_>) -> Option<Self> {
        read_address(field)
    }

    fn show(&self) -> Json {
        show_address(self.as_ref())
    }
}

impl Kind for Option<StoreAddress> {
    fn read(field: &Field<'_>) -> Option<Self> {
        read_address(field)
    }

    fn show(&self) -> Json {
        show_address(self.as_ref())
    }
}

/// The reader's own messages would quote the value, which may hold a password.
fn read_address<T: FromStr<Err: Display>>(field: &Field<'_>) -> Option<Option<T>> {
    match field.as_text().map(str::trim) {
        Some("") => Some(None),
        Some(text) => text.parse().map_or_else(|error| field.fail(error), |it| Some(Some(it))),
        None => field.fail("must be a URL in quotes"),
    }
}

fn show_address(address: Option<&impl Display>) -> Json {
    json!(address.map(ToString::to_string).unwrap_or_default())
}
