//! The rule's own store, with a `state` grant.
//!
//! ```no_run
//! use hookward_sdk::state::SESSION;
//!
//! let next = |count: Option<&str>| count.and_then(|count| count.parse().ok()).unwrap_or(0u32) + 1;
//! let failures = SESSION.update("failures", |count| Some(next(count).to_string()))?;
//! # Ok::<(), hookward_sdk::Error>(())
//! ```

use crate::Error;
use crate::bindings::capabilities::hookward::rule::state as raw;

/// Keys and values, both text.
#[derive(Debug, Clone, Copy)]
pub struct Store(&'static str);

/// Kept for the project. Its work trees share it.
pub const PROJECT: Store = Store("project");
/// Kept for this session in this project, until the session ends.
pub const SESSION: Store = Store("session");

impl Store {
    /// The value under a key.
    pub fn get(self, key: &str) -> Result<Option<String>, Error> {
        raw::get(self.0, key)
    }

    /// Stores a value, whatever was there.
    pub fn set(self, key: &str, value: &str) -> Result<(), Error> {
        raw::set(self.0, key, value)
    }

    /// Removes a key, if it is there.
    pub fn remove(self, key: &str) -> Result<(), Error> {
        raw::remove(self.0, key)
    }

    /// The keys that begin with `prefix`, sorted.
    pub fn keys(self, prefix: &str) -> Result<Vec<String>, Error> {
        raw::keys(self.0, prefix)
    }

    /// Stores `value` only if the key still holds `expected`, and says whether it did.
    pub fn swap(self, key: &str, expected: Option<&str>, value: Option<&str>) -> Result<bool, Error> {
        raw::swap(self.0, key, expected, value)
    }

    /// Changes a value without losing a parallel hook's change, and returns the new one. `change` runs
    /// again if another hook came first.
    pub fn update(
        self,
        key: &str,
        mut change: impl FnMut(Option<&str>) -> Option<String>,
    ) -> Result<Option<String>, Error> {
        loop {
            let old = self.get(key)?;
            let new = change(old.as_deref());
            if self.swap(key, old.as_deref(), new.as_deref())? {
                return Ok(new);
            }
        }
    }
}
