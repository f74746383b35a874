//! A user's text file, changed in memory and written back the way it was saved.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::store::{keep_private, replace_file};

const BOM: char = '\u{FEFF}';

pub struct TextFile {
    pub path: PathBuf,
    /// Absent if there is no such file.
    original: Option<String>,
    /// With no BOM, and with LF for CRLF unless the file mixes them. Empty to delete the file.
    pub text: String,
    has_bom: bool,
    has_crlf: bool,
    pub holds_secret: bool,
}

impl TextFile {
    pub fn read(path: &Path) -> Result<Self> {
        let saved = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            bytes => Some(bytes.with_context(|| format!("cannot read {}", path.display()))?),
        };
        let saved = saved.map(String::from_utf8).transpose().ok();
        let saved = saved.with_context(|| {
            format!("{} is not UTF-8 text; nothing was changed", path.display())
        })?;
        let raw = saved.as_deref().unwrap_or_default();
        let (has_bom, pairs) = (raw.starts_with(BOM), raw.matches("\r\n").count());
        let has_crlf = pairs > 0 && pairs == raw.matches('\n').count();
        let raw = raw.strip_prefix(BOM).unwrap_or(raw);
        let text = if has_crlf { raw.replace("\r\n", "\n") } else { raw.into() };
        Ok(Self {
            path: path.into(),
            original: saved.map(|_| text.clone()),
            text,
            has_bom,
            has_crlf,
            holds_secret: false,
        })
    }

    pub fn is_changed(&self) -> bool {
        self.original.as_deref().unwrap_or_default() != self.text
    }

    /// Without context, which may hold other servers' secrets.
    pub fn diff(&self) -> String {
        let diff =
            similar::TextDiff::from_lines(self.original.as_deref().unwrap_or_default(), &self.text);
        diff.unified_diff().context_radius(0).missing_newline_hint(false).to_string()
    }

    pub fn write(&self) -> Result<()> {
        self.replace().with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Through a link, and with the permissions that it had.
    fn replace(&self) -> io::Result<()> {
        if self.text.is_empty() && !self.path.is_symlink() {
            return fs::remove_file(&self.path);
        }
        let path = dunce::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone());
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        let text = if self.has_crlf { self.text.replace('\n', "\r\n") } else { self.text.clone() };
        let permissions = path.metadata().ok().map(|it| it.permissions());
        replace_file(&path, |file| {
            permissions
                .map_or(Ok(()), |permissions| file.get_ref().set_permissions(permissions))?;
            self.holds_secret.then(|| keep_private(file.get_ref())).transpose()?;
            write!(file, "{}{text}", String::from_iter(self.has_bom.then_some(BOM)))
        })
    }
}
