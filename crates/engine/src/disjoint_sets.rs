//! Disjoint sets that many threads can join at once (Anderson and Woll 1991).
//!
//! The greater root always goes under the lesser. So a set's root is its least member, in whatever
//! order the joins were made.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) struct DisjointSets {
    parents: Vec<AtomicU32>,
}

impl DisjointSets {
    /// Each number below `count` in a set of its own.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).map(AtomicU32::new).collect() }
    }

    /// It ends because each step leads to a lesser number.
    #[inline]
    pub fn root(&self, mut member: u32) -> u32 {
        loop {
            let parent = self.parents[member as usize].load(Relaxed);
            let above = self.parents[parent as usize].load(Relaxed);
            if above == parent {
                return parent;
            }
            // Any ancestor is as good a parent, so a race here loses nothing.
            self.parents[member as usize].store(above, Relaxed);
            member = above;
        }
    }

    /// Returns the root of the joined set. A retry means that another thread has joined two sets.
    #[inline]
    pub fn join(&self, one: u32, other: u32) -> u32 {
        loop {
            let (one, other) = (self.root(one), self.root(other));
            let (low, high) = (one.min(other), one.max(other));
            if low == high
                || self.parents[high as usize].compare_exchange(high, low, Relaxed, Relaxed).is_ok()
            {
                return low;
            }
        }
    }
}
