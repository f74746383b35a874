//! The user's environment: variables, and the folders in which programs keep settings.

use std::path::PathBuf;

use anyhow::{Context, Result};

pub fn home() -> Result<PathBuf> {
    std::env::home_dir().context("there is no home folder; name the place with a flag")
}

/// An empty one counts as unset.
pub fn variable<T: From<String>>(name: &str) -> Option<T> {
    std::env::var(name).ok().filter(|value| !value.is_empty()).map(T::from)
}

/// The folder that a variable names, or else `default` below the home folder.
pub fn folder_in(name: &str, default: &str) -> Result<PathBuf> {
    variable(name).map_or_else(|| Ok(home()?.join(default)), Ok)
}

pub fn application_data() -> Result<PathBuf> {
    match std::env::consts::OS {
        "windows" => folder_in("APPDATA", "AppData/Roaming"),
        "macos" => Ok(home()?.join("Library/Application Support")),
        _ => folder_in("XDG_CONFIG_HOME", ".config"),
    }
}
