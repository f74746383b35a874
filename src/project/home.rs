//! The folders in which programs keep a user's settings.

use std::path::PathBuf;

use anyhow::{Context, Result};

pub fn home() -> Result<PathBuf> {
    std::env::home_dir().context("there is no home folder; name the place with a flag")
}

/// `default` is below the home folder.
pub fn folder_in(variable: &str, default: &str) -> Result<PathBuf> {
    let named = std::env::var_os(variable).filter(|value| !value.is_empty());
    named.map_or_else(|| Ok(home()?.join(default)), |folder| Ok(folder.into()))
}

pub fn application_data() -> Result<PathBuf> {
    match std::env::consts::OS {
        "windows" => folder_in("APPDATA", "AppData/Roaming"),
        "macos" => Ok(home()?.join("Library/Application Support")),
        _ => folder_in("XDG_CONFIG_HOME", ".config"),
    }
}
