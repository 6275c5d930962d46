//! Answers that are slow to find, kept for whoever asks again.

use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

/// Once the answers take more bytes than this, all are forgotten.
const MAX_BYTES: usize = 32 << 20;

/// The answers, and about how many bytes they take.
pub struct Memo<K, V>(Mutex<(HashMap<K, V>, usize)>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, find: impl FnOnce() -> V) -> V {
        self.get_sized(key, find, |_| 0)
    }

    /// `size` gives the bytes that an answer owns. No lock is held while `find` runs.
    pub fn get_sized(&self, key: K, find: impl FnOnce() -> V, size: fn(&V) -> usize) -> V {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().0.get(&key).cloned();
        known.unwrap_or_else(|| {
            let (found, mut kept) = (find(), lock());
            if kept.1 > MAX_BYTES {
                *kept = Default::default();
            }
            kept.1 += size_of::<(K, V)>() + size(&found);
            kept.0.insert(key, found.clone());
            found
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_kept_until_there_are_too_many() {
        let memo = Memo::default();
        assert_eq!([memo.get('a', || 1), memo.get('a', || 2)], [1, 1]);
        memo.get_sized('b', || 3, |_| MAX_BYTES);
        memo.get('c', || 4);
        assert_eq!([memo.get('a', || 5), memo.get('c', || 6)], [5, 4]);
    }
}
