use std::borrow::Cow;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written, or what it holds is wrong.
    #[error("{}: {}", printable(&path.to_string_lossy()), printable(problem))]
    File { path: PathBuf, problem: String },
    /// What was asked for makes no sense, whatever the files hold.
    #[error("{}", printable(.0))]
    Usage(String),
    #[error(transparent)]
    Gpu(#[from] crate::gpu::Error),
    /// Another program, or the window system, failed.
    #[error("{0}")]
    System(String),
    #[error("interrupted")]
    Interrupted,
    /// Whoever read standard output has stopped.
    #[error("standard output was closed")]
    ClosedPipe,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn file(path: &Path, problem: impl ToString) -> Self {
        Self::File { path: path.into(), problem: problem.to_string() }
    }

    /// For a failed write to standard output.
    pub fn stdout(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::System(format!("cannot write to standard output: {error}")),
        }
    }
}

/// Spells out control characters, so that a name from a file cannot steer a terminal or break a table's row.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.into() }).collect()
}
