//! Helpers for deriving serde on the state of a run, which is how a snapshot is written.
//!
//! The format is binary and has no field names, so a saved type must not use `flatten`, `tag`,
//! `untagged` or `skip_serializing_if`. Only the build that wrote a snapshot reads it, so fields
//! may come and go freely.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;

/// The `Arc`s met so far in the snapshot that this thread is writing or reading.
#[derive(Default)]
struct Seen {
    number_by_address: HashMap<(usize, TypeId), usize>,
    arc_by_number: HashMap<usize, Box<dyn Any>>,
}

thread_local! {
    // Serde passes no context from one field to the next.
    static SEEN: RefCell<Seen> = RefCell::default();
}

/// Runs `work`, which writes or reads one snapshot that has [`shared`] fields.
pub fn scope<T>(work: impl FnOnce() -> T) -> T {
    SEEN.take();
    let result = work();
    SEEN.take();
    result
}

/// For `#[serde(with)]` on a field that holds `Arc`s. Each value is written once, and `Arc`s that
/// shared it share it again when read.
///
/// Serde alone would make a copy for each. That takes more room, and changes the flight: the engine
/// tells by their addresses that two groups fly one track, or that a zone is still the same.
pub mod shared {
    use std::any::TypeId;
    use std::collections::HashMap;
    use std::hash::Hash;
    use std::sync::Arc;

    use serde::de::{DeserializeOwned, Error};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::SEEN;

    /// Writes the field.
    pub fn serialize<T: Shared, S: Serializer>(field: &T, out: S) -> Result<S::Ok, S::Error> {
        field.write(out)
    }

    /// Reads the field.
    pub fn deserialize<'de, T: Shared, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
        T::read(input)
    }

    /// An `Arc`, or a container of them.
    pub trait Shared: Sized {
        /// As [`Serialize::serialize`].
        fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error>;
        /// As [`Deserialize::deserialize`].
        fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error>;
    }

    /// It is written as its number, and the first time also with its value.
    impl<T: ?Sized + Serialize + 'static> Shared for Arc<T>
    where
        Box<T>: DeserializeOwned,
    {
        fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            // Empty slices of different types may have one address.
            let address = (Self::as_ptr(self).addr(), TypeId::of::<T>());
            let (number, is_new) = SEEN.with_borrow_mut(|seen| {
                let next = seen.number_by_address.len();
                let number = *seen.number_by_address.entry(address).or_insert(next);
                (number, number == next)
            });
            (number, is_new.then_some(&**self)).serialize(out)
        }

        fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            let (number, value) = <(usize, Option<Box<T>>)>::deserialize(input)?;
            SEEN.with_borrow_mut(|seen| {
                if let Some(value) = value {
                    seen.arc_by_number.insert(number, Box::new(Self::from(value)));
                }
                let arc = seen.arc_by_number.get(&number).and_then(|arc| arc.downcast_ref());
                arc.cloned().ok_or_else(|| D::Error::custom("a shared value is missing"))
            })
        }
    }

    /// Lends an item of a container to serde.
    struct Writing<'a, T>(&'a T);

    impl<T: Shared> Serialize for Writing<'_, T> {
        fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            self.0.write(out)
        }
    }

    /// Takes an item of a container from serde.
    struct Reading<T>(T);

    impl<'de, T: Shared> Deserialize<'de> for Reading<T> {
        fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            T::read(input).map(Self)
        }
    }

    impl<T: Shared> Shared for Option<T> {
        fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            self.as_ref().map(Writing).serialize(out)
        }

        fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            Ok(Option::deserialize(input)?.map(|Reading(item)| item))
        }
    }

    impl<T: Shared, E: Serialize + DeserializeOwned> Shared for Result<T, E> {
        fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            self.as_ref().map(Writing).serialize(out)
        }

        fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            Ok(Result::deserialize(input)?.map(|Reading(item)| item))
        }
    }

    impl<T: Shared> Shared for Vec<T> {
        fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            out.collect_seq(self.iter().map(Writing))
        }

        fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            Ok(Vec::deserialize(input)?.into_iter().map(|Reading(item)| item).collect())
        }
    }

    impl<K: Serialize + DeserializeOwned, T: Shared> Shared for (K, T) {
        fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            (&self.0, Writing(&self.1)).serialize(out)
        }

        fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            Deserialize::deserialize(input).map(|(key, Reading(item))| (key, item))
        }
    }

    impl<K: Serialize + DeserializeOwned + Eq + Hash, T: Shared> Shared for HashMap<K, T> {
        fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            out.collect_seq(self.iter().map(|(key, item)| (key, Writing(item))))
        }

        fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            Ok(Vec::<(K, T)>::read(input)?.into_iter().collect())
        }
    }
}

/// For `#[serde(with)]` on polygons. The `serde` feature of `geo` would do, but it adds six old
/// versions of `rstar` to the lock file.
pub mod polygons {
    use geo::{LineString, MultiPolygon, Polygon};
    use serde::{Deserialize, Deserializer, Serializer};

    type Ring = Vec<(f64, f64)>;

    /// Writes the field.
    pub fn serialize<S: Serializer>(field: &MultiPolygon, out: S) -> Result<S::Ok, S::Error> {
        let ring = |ring: &LineString| -> Ring { ring.coords().map(|it| it.x_y()).collect() };
        let holes = |polygon: &Polygon| polygon.interiors().iter().map(ring).collect::<Vec<_>>();
        out.collect_seq(field.0.iter().map(|polygon| (ring(polygon.exterior()), holes(polygon))))
    }

    /// Reads the field.
    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<MultiPolygon, D::Error> {
        let polygon = |(exterior, holes): (Ring, Vec<Ring>)| {
            Polygon::new(exterior.into(), holes.into_iter().map(Into::into).collect())
        };
        Ok(Vec::deserialize(input)?.into_iter().map(polygon).collect())
    }
}

/// One of the program's own words. The alias keeps serde from trying to borrow it from the input.
pub type Keyword = &'static str;

/// For `#[serde(with)]` on a [`Keyword`].
pub mod keyword {
    use std::collections::BTreeSet;
    use std::sync::{Mutex, PoisonError};

    use serde::{Deserialize, Deserializer, Serializer};

    use super::Keyword;

    /// Each word that was read is leaked once. The program has only a few.
    static WORDS: Mutex<BTreeSet<Keyword>> = Mutex::new(BTreeSet::new());

    /// Writes the field.
    pub fn serialize<S: Serializer>(word: &Keyword, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(word)
    }

    /// Reads the field.
    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Keyword, D::Error> {
        let text = String::deserialize(input)?;
        let mut words = WORDS.lock().unwrap_or_else(PoisonError::into_inner);
        let word = words.get(text.as_str()).copied().unwrap_or_else(|| text.leak());
        words.insert(word);
        Ok(word)
    }
}
