//! Writes files and folders atomically: a *draft* with a hidden temporary name is filled, and then renamed.

use crate::diagnostic::{Error, Result};
use serde::Serialize;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The drafts that exist. It is locked while one is made or renamed, so that [`discard_drafts`] misses none.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Removes every file and folder that is half written, and then calls `exit`. Nothing is written until that returns.
///
/// It is for a program that is interrupted, and so runs no destructors.
pub fn discard_drafts(exit: impl FnOnce()) {
    let drafts = listed_drafts();
    for draft in drafts.iter() {
        _ = if draft.is_dir() { fs::remove_dir_all(draft) } else { fs::remove_file(draft) };
    }
    exit();
}

fn listed_drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes a draft with a hidden name, and lists it.
fn new_draft<T: AsRef<Path>>(make: impl FnOnce(&tempfile::Builder) -> io::Result<T>) -> io::Result<T> {
    let mut drafts = listed_drafts();
    drafts.retain(|draft| draft.exists());
    let draft = make(tempfile::Builder::new().prefix(".warpcheck-"))?;
    drafts.push(draft.as_ref().to_owned());
    Ok(draft)
}

/// Replaces the file at `path` by the `pieces` in order. A device or a pipe is written in place.
pub(crate) fn write_file(path: &Path, pieces: &[&[u8]]) -> Result<()> {
    let fill = |file: &mut File| pieces.iter().try_for_each(|piece| file.write_all(piece));
    let write = || -> io::Result<()> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return fill(&mut File::create(path)?);
        }
        let target = if existing.is_some() { fs::canonicalize(path)? } else { path.to_owned() };
        let mut draft = new_draft(|names| names.make_in(folder_of(&target), |path| File::create_new(path)))?;
        fill(draft.as_file_mut())?;
        if let Some(metadata) = existing {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        let _drafts = listed_drafts();
        draft.persist(target)?;
        Ok(())
    };
    write().map_err(|error| cannot_write(path, error))
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_file(path, &[to_json(value).as_bytes()])
}

pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("its keys are strings or numbers") + "\n"
}

/// Makes the folder `path` with what `fill` writes into it, if anything. Nothing but an empty folder may be there.
pub(crate) fn write_folder<T>(path: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    require_vacant(path)?;
    let parent = folder_of(path);
    let draft = new_draft(|names| fs::create_dir_all(parent).and_then(|()| names.tempdir_in(parent)));
    let draft = draft.map_err(|error| cannot_write(path, error))?;
    let filled = fill(draft.path())?;
    if fs::read_dir(draft.path())?.next().is_none() {
        return Ok(filled);
    }
    let _drafts = listed_drafts();
    // Not every system renames onto an empty folder.
    _ = fs::remove_dir(path);
    fs::rename(draft.path(), path).map_err(|error| cannot_write(path, error))?;
    Ok(filled)
}

/// Fails if something other than an empty folder is at `path`.
pub(crate) fn require_vacant(path: &Path) -> Result<()> {
    if path.exists() && !fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none()) {
        let message = format!("cannot save to `{}`, which is there already", path.display());
        return Err(Error::invalid(message).hint("name a new or an empty folder"));
    }
    Ok(())
}

fn cannot_write(path: &Path, error: io::Error) -> Error {
    Error::from(error).about(format_args!("cannot write `{}`", path.display()))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
