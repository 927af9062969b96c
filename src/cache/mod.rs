//! The compile cache: finished work on disk, under a hash of all that it depends on.

mod key;
mod store;

pub use key::{Key, KeyBuilder};
pub use store::{Store, Usage};

use std::env;
use std::path::PathBuf;

/// Holds the compile cache, and what rllc has learnt about each llc.
pub fn folder() -> Option<PathBuf> {
    folder_in("RLLC_CACHE_DIR").or_else(|| Some(user_folder()?.join("rllc")))
}

/// Where all of the user's programs keep their caches.
pub fn user_folder() -> Option<PathBuf> {
    folder_in("XDG_CACHE_HOME").or_else(|| Some(folder_in("HOME")?.join(".cache")))
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}
