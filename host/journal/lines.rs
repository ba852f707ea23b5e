//! A private file of JSON lines, which many hooks append to at once.

use std::fs::OpenOptions;
use std::io::{self, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::stored::{self, Lock};

pub struct Lines {
    path: PathBuf,
    /// Past this size, `NAME.jsonl` moves to `NAME.1.jsonl`, in place of the one before.
    rotate_at_bytes: u64,
}

impl Lines {
    pub fn at(path: Option<PathBuf>, rotate_at_bytes: u64) -> Result<Self> {
        Ok(Self { path: path.context("HOME is not set")?, rotate_at_bytes })
    }

    pub fn append(&self, line: &impl Serialize) -> Result<()> {
        let mut bytes = serde_json::to_vec(line)?;
        bytes.push(b'\n');
        self.append_bytes(&bytes).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Every whole line, oldest first.
    pub fn read<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let mut lines = Vec::new();
        for path in [self.older(), self.path.clone()] {
            let bytes = stored::read(&path, self.rotate_at_bytes * 4)
                .with_context(|| format!("cannot read {}", path.display()))?;
            let all = bytes.iter().flat_map(|bytes| bytes.split(|&byte| byte == b'\n'));
            lines.extend(all.filter_map(|line| serde_json::from_slice(line).ok()));
        }
        Ok(lines)
    }

    fn append_bytes(&self, line: &[u8]) -> io::Result<()> {
        let mut file = stored::create(&self.path, OpenOptions::new().read(true).append(true))?;
        // One write in append mode keeps the line whole beside other hooks.
        file.write_all(line)?;
        let end = file.stream_position()?;
        let mut before = [b'\n'];
        if let Some(offset) = end.checked_sub(line.len() as u64 + 1) {
            file.read_exact_at(&mut before, offset)?;
        }
        if before != [b'\n'] {
            // A full disk tore the line before, and this one has run into it.
            file.write_all(line)?;
        }
        if end > self.rotate_at_bytes {
            let _lock = Lock::acquire(&self.path)?;
            if self.path.metadata().is_ok_and(|current| current.len() > self.rotate_at_bytes) {
                std::fs::rename(&self.path, self.older())?;
            }
        }
        Ok(())
    }

    fn older(&self) -> PathBuf {
        self.path.with_extension("1.jsonl")
    }
}
