//! A list that keeps its order, and from which items can be taken by name without looking at the rest.

use std::collections::BTreeMap;
use std::ops::Index;

/// An item's place in a [`NamedList`]. It never changes, and later items have greater ones.
pub(crate) type Key = u64;

/// Several items may have one name, as the layers of a zone do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct NamedList<T> {
    items: BTreeMap<Key, T>,
    keys_by_name: BTreeMap<String, Vec<Key>>,
    next_key: Key,
}

impl<T> Default for NamedList<T> {
    fn default() -> Self {
        Self { items: BTreeMap::new(), keys_by_name: BTreeMap::new(), next_key: 0 }
    }
}

impl<T> NamedList<T> {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.keys_by_name.contains_key(name)
    }

    /// In the order in which they came.
    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        self.items.values()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.values_mut()
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        self.items.get_mut(&key)
    }

    pub fn push(&mut self, name: String, item: T) -> Key {
        let key = self.next_key;
        self.next_key += 1;
        self.keys_by_name.entry(name).or_default().push(key);
        self.items.insert(key, item);
        key
    }

    /// Takes out all that have this name.
    pub fn remove(&mut self, name: &str) -> Vec<(Key, T)> {
        let keys = self.keys_by_name.remove(name).unwrap_or_default();
        keys.iter().filter_map(|key| self.items.remove_entry(key)).collect()
    }
}

impl<T> Index<Key> for NamedList<T> {
    type Output = T;

    fn index(&self, key: Key) -> &T {
        &self.items[&key]
    }
}
