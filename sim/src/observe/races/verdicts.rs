//! A cache of the results of checking logs.

use rustc_hash::FxHashMap;
use std::borrow::Borrow;
use std::hash::Hash;

/// The cache is emptied when it grows large.
pub struct Verdicts<K, V> {
    known: FxHashMap<K, V>,
    size: usize,
}

impl<K, V> Default for Verdicts<K, V> {
    fn default() -> Self {
        Verdicts { known: FxHashMap::default(), size: 0 }
    }
}

impl<K: Hash + Eq, V: Clone> Verdicts<K, V> {
    const MAX_SIZE: usize = 1 << 20;

    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.known.get(key).cloned()
    }

    /// `size` is about the 64-bit words that the key and the verdict hold on to.
    pub fn insert(&mut self, key: K, verdict: V, size: usize) {
        if self.size > Self::MAX_SIZE {
            *self = Verdicts::default();
        }
        self.size += size + 8;
        self.known.insert(key, verdict);
    }
}
