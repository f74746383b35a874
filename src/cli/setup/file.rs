//! The user's text files, changed in memory and written back the way they were saved.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::owner::Owner;
use crate::base::files::{keep_private, replace_file};

const BOM: char = '\u{FEFF}';

/// Each is read once, so that several edits of one file add up.
#[derive(Default)]
pub struct Files(Vec<TextFile>);

impl Files {
    pub fn open(&mut self, path: &Path) -> Result<&mut TextFile> {
        let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.into());
        let known = self.0.iter().position(|file| real(&file.path) == real(path));
        let at = known.unwrap_or(self.0.len());
        if known.is_none() {
            self.0.push(TextFile::read(path)?);
        }
        Ok(&mut self.0[at])
    }

    /// Fails unless all of them may be written.
    pub fn changed(&self) -> Result<Vec<&TextFile>> {
        let changed: Vec<_> = self.0.iter().filter(|file| file.is_changed()).collect();
        changed.iter().try_for_each(|file| file.ensure_writable())?;
        Ok(changed)
    }
}

pub struct TextFile {
    pub path: PathBuf,
    /// Absent if there is no such file.
    original: Option<String>,
    /// With no BOM, and with LF for CRLF unless the file mixes them. Empty to delete the file.
    pub text: String,
    is_utf8: bool,
    has_bom: bool,
    has_crlf: bool,
    pub holds_secret: bool,
}

impl TextFile {
    fn read(path: &Path) -> Result<Self> {
        let saved = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            bytes => Some(bytes.with_context(|| format!("cannot read {}", path.display()))?),
        };
        let is_utf8 = saved.as_deref().is_none_or(|bytes| str::from_utf8(bytes).is_ok());
        let saved = saved.as_deref().map(String::from_utf8_lossy);
        let raw = saved.as_deref().unwrap_or_default();
        let (has_bom, pairs) = (raw.starts_with(BOM), raw.matches("\r\n").count());
        let has_crlf = pairs > 0 && pairs == raw.matches('\n').count();
        let raw = raw.strip_prefix(BOM).unwrap_or(raw);
        let text = if has_crlf { raw.replace("\r\n", "\n") } else { raw.into() };
        Ok(Self {
            path: path.into(),
            original: saved.map(|_| text.clone()),
            text,
            is_utf8,
            has_bom,
            has_crlf,
            holds_secret: false,
        })
    }

    /// Any other file can be searched, but would not survive being written back.
    pub fn editable_text(&self) -> Result<&str> {
        ensure!(self.is_utf8, "{} is not UTF-8 text; nothing was changed", self.path.display());
        Ok(&self.text)
    }

    /// Replacing a file needs no right to write it, and root has that right anyway.
    fn ensure_writable(&self) -> Result<()> {
        self.editable_text()?;
        let Ok(metadata) = self.path.metadata() else { return Ok(()) };
        let is_writable = !metadata.permissions().readonly()
            && fs::File::options().append(true).open(&self.path).is_ok();
        ensure!(is_writable, "nothing was changed, because {} is read-only", self.path.display());
        Ok(())
    }

    fn is_changed(&self) -> bool {
        self.original.as_deref().unwrap_or_default() != self.text
    }

    /// Without context, which may hold other servers' secrets.
    pub fn diff(&self) -> String {
        crate::navigate::unified_diff(self.original.as_deref().unwrap_or_default(), &self.text, 0)
    }

    pub fn write(&self) -> Result<()> {
        self.replace().with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Through a link, and with the owner and the permissions that it had.
    fn replace(&self) -> io::Result<()> {
        if self.text.is_empty() && !self.path.is_symlink() {
            return fs::remove_file(&self.path);
        }
        // A link may lead to a file that is not there yet.
        let target = fs::read_link(&self.path).map(|it| self.path.with_file_name(it));
        let path = dunce::canonicalize(&self.path).or(target).unwrap_or_else(|_| self.path.clone());
        let text = if self.has_crlf { self.text.replace('\n', "\r\n") } else { self.text.clone() };
        let bytes = String::from_iter(self.has_bom.then_some(BOM)) + &text;
        let owner = Owner::for_file(&path)?;
        if path.exists() && !owner.can_be_given_files() {
            let mut file = fs::File::options().write(true).open(&path)?;
            self.holds_secret.then(|| keep_private(&file)).transpose()?;
            return file
                .write_all(bytes.as_bytes())
                .and_then(|()| file.set_len(bytes.len() as u64));
        }
        owner.create_folder(path.parent().unwrap_or(&path))?;
        let permissions = path.metadata().ok().map(|it| it.permissions());
        replace_file(&path, |file| {
            owner.take(file.get_ref());
            permissions
                .map_or(Ok(()), |permissions| file.get_ref().set_permissions(permissions))?;
            self.holds_secret.then(|| keep_private(file.get_ref())).transpose()?;
            file.write_all(bytes.as_bytes())
        })
    }
}
