//! `nats`, `store` and `[jobs]`: where jobs are kept, and how workers share them.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use serde_json::{Value as Json, json};
use swarmtrack_input::Field;

use super::{NatsAddress, SettingValue, StoreAddress, table};

const MAX_BUILD_CHARS: usize = 64;

table! {
    /// How workers share the sectors.
    #[derive(Clone, Debug)]
    pub struct JobSettings {
        /// Sectors that one process flies at once.
        slots: SmallCount = SmallCount(1),
        /// How long a worker keeps its sector without sending a heartbeat.
        lease: Lease = Lease(Duration::from_secs(20)),
        /// How often one sector is tried before its job fails.
        attempts: SmallCount = SmallCount(5),
        /// Tells apart builds that have one version number.
        build: Build = Build(String::new()),
        /// With no keys for S3, ask the machine's metadata service for some.
        machine_credentials: bool = false,
    }
}

impl JobSettings {
    /// This program's version, with `build` after a `+` if it is set.
    pub fn version(&self) -> String {
        match self.build.0.as_str() {
            "" => env!("CARGO_PKG_VERSION").into(),
            build => format!("{}+{build}", env!("CARGO_PKG_VERSION")),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SmallCount(pub u16);

impl SettingValue for SmallCount {
    fn read(field: &Field<'_>) -> Option<Self> {
        field.whole(1..=1024).map(Self)
    }

    fn show(&self) -> Json {
        json!(self.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Lease(pub Duration);

impl SettingValue for Lease {
    const UNIT: &str = "_s";

    fn read(field: &Field<'_>) -> Option<Self> {
        field.number(1.0..=3600.0).map(Duration::from_secs_f64).map(Self)
    }

    fn show(&self) -> Json {
        SettingValue::show(&self.0)
    }
}

/// A build's label. Its characters are restricted because it becomes part of a NATS subject.
#[derive(Clone, Debug)]
pub struct Build(String);

impl SettingValue for Build {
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

impl SettingValue for Option<NatsAddress> {
    fn read(field: &Field<'_>) -> Option<Self> {
        read_address(field)
    }

    fn show(&self) -> Json {
        show_address(self.as_ref())
    }
}

impl SettingValue for Option<StoreAddress> {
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
