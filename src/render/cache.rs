//! Things that are made when a frame first needs them.

use std::sync::{Arc, Weak};

use crate::gpu::Result;

/// A handful of values by key, such as one pass's pipelines.
pub struct Cache<K, V>(Vec<(K, V)>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: PartialEq, V> Cache<K, V> {
    pub fn get_or_make(&mut self, key: K, make: impl FnOnce() -> Result<V>) -> Result<&mut V> {
        let index = match self.0.iter().position(|(known, _)| *known == key) {
            Some(index) => index,
            None => {
                self.0.push((key, make()?));
                self.0.len() - 1
            }
        };
        Ok(&mut self.0[index].1)
    }

    /// For a cache that should hold one value at a time, such as an image of the frame's size.
    pub fn only(&mut self, key: K, make: impl FnOnce() -> Result<V>) -> Result<&mut V> {
        self.0.retain(|(known, _)| *known == key);
        self.get_or_make(key, make)
    }

    pub fn first(&self) -> Option<&V> {
        self.0.first().map(|(_, value)| value)
    }
}

/// A shared value as a key: by identity, and without keeping it alive.
pub struct Identity<T>(Weak<T>);

impl<T> Identity<T> {
    pub fn of(value: &Arc<T>) -> Self {
        Self(Arc::downgrade(value))
    }
}

impl<T> PartialEq for Identity<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

/// The GPU's copies of shared values.
impl<T, V> Cache<Identity<T>, V> {
    pub fn get(&self, original: &Arc<T>) -> Option<&V> {
        self.0.iter().find(|(known, _)| known.0.as_ptr() == Arc::as_ptr(original)).map(|(_, copy)| copy)
    }

    /// Drops each copy whose original is gone.
    pub fn sweep(&mut self) {
        self.0.retain(|(original, _)| original.0.strong_count() > 0);
    }
}
