//! The build settings that the index was derived with.

use std::sync::{Arc, Mutex};

use rusqlite::{Connection, OptionalExtension};

use super::{Result, Store, StoreError};
use crate::base::mutex::locked;
use crate::project::{BuildSettings, SettingsNote};

/// Every question may need them, and they may list 100,000 files.
static LAST: Mutex<Option<(u64, Arc<BuildSettings>)>> = Mutex::new(None);

pub(super) fn write(
    connection: &Connection,
    settings: &BuildSettings,
    note: &SettingsNote,
) -> Result<()> {
    connection.execute("DELETE FROM build_settings", [])?;
    if note.digest != 0 {
        let packed =
            postcard::to_stdvec(&(note.digest, settings)).map_err(std::io::Error::other)?;
        connection.execute("INSERT INTO build_settings VALUES (?)", [packed])?;
    }
    Ok(())
}

impl Store {
    pub fn build_settings(&self) -> Result<Arc<BuildSettings>> {
        let select = |sql| {
            self.connection
                .prepare_cached(sql)?
                .query_row([], |row| row.get::<_, Vec<u8>>(0))
                .optional()
        };
        let Some(start) = select("SELECT substr(packed, 1, 10) FROM build_settings")? else {
            return Ok(Arc::default());
        };
        let (digest, mut last) =
            (postcard::from_bytes::<u64>(&start).map_err(StoreError::damaged)?, locked(&LAST));
        if let Some((_, known)) = last.as_ref().filter(|it| it.0 == digest) {
            return Ok(known.clone());
        }
        let packed = select("SELECT packed FROM build_settings")?.unwrap_or_default();
        let (digest, settings) = postcard::from_bytes(&packed).map_err(StoreError::damaged)?;
        Ok(last.insert((digest, Arc::new(settings))).1.clone())
    }
}
