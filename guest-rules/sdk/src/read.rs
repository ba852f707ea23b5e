//! The project's files, with a `read` grant. Paths are relative to the project's root.

use crate::bindings::capabilities::hookward::rule::read as raw;
use crate::{Error, Event, File, path};

/// What a file holds now.
pub fn bytes(path: &str) -> Result<Vec<u8>, Error> {
    raw::content(path)
}

/// Like [`bytes`], as text without a byte order mark.
pub fn text(path: &str) -> Result<String, Error> {
    as_text(bytes(path)?)
}

/// What a file of the event holds before the call.
pub fn text_before(event: &Event, file: &File) -> Result<String, Error> {
    text(&path_of(event, file).ok_or_else(|| Error::new("refused", "the file is outside the project"))?)
}

/// What a file of the event will hold after the call. See [`Error::is_unknown`].
pub fn bytes_after(file: &File) -> Result<Vec<u8>, Error> {
    raw::content_after(file)
}

/// Like [`bytes_after`], as text without a byte order mark.
pub fn text_after(file: &File) -> Result<String, Error> {
    as_text(bytes_after(file)?)
}

/// Where a file of the event leads, relative to the project's root, if that is in the project.
pub fn path_of(event: &Event, file: &File) -> Option<String> {
    path::relative(&file.resolved(), &event.places().project).filter(|_| !file.is_remote()).map(str::to_owned)
}

/// The granted files that match any of these globs and that git does not ignore. No globs match all.
pub fn find(globs: &[impl AsRef<str>]) -> Result<Vec<String>, Error> {
    raw::find(&owned(globs), false)
}

/// Like [`find`], with the files that git ignores.
pub fn find_with_ignored(globs: &[impl AsRef<str>]) -> Result<Vec<String>, Error> {
    raw::find(&owned(globs), true)
}

/// A digest that changes when one of the files that [`find`] gives is written, added or removed.
pub fn fingerprint(globs: &[impl AsRef<str>]) -> Result<String, Error> {
    raw::fingerprint(&owned(globs))
}

pub(crate) fn owned(words: &[impl AsRef<str>]) -> Vec<String> {
    words.iter().map(|word| word.as_ref().to_owned()).collect()
}

fn as_text(mut bytes: Vec<u8>) -> Result<String, Error> {
    if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes.drain(..3);
    }
    String::from_utf8(bytes).map_err(|_| Error::new("failed", "the file is not UTF-8 text"))
}
