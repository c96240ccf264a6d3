//! Results go to standard output; progress, warnings and errors to standard error.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use indicatif::{ProgressBar, ProgressStyle};
use odori::{Error, Result, printable};

/// A line for the user. With standard error closed there is nobody to tell.
pub fn say(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", line.lines().map(printable).collect::<Vec<_>>().join("\n"));
}

pub fn warn(warning: &str) {
    say(&format!("warning: {}", printable(warning)));
}

pub fn print(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map_err(Error::stdout)
}

pub fn print_json(value: &serde_json::Value) -> Result<()> {
    // JSON escapes the low control characters only, and some terminals obey the others.
    let escaped = |c: char| if c.is_control() && c != '\n' { format!("\\u{:04x}", c as u32) } else { c.into() };
    print(&format!("{value:#}\n").chars().map(escaped).collect::<String>())
}

/// Shown only on a terminal.
pub fn progress_bar(unit: &str) -> ProgressBar {
    let template = format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{per_sec:.1}}, {{eta}} left");
    ProgressBar::no_length()
        .with_style(ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// A flag that Ctrl-C, or a scheduler's SIGTERM, sets. A second one ends the program at once.
pub fn interruption() -> &'static AtomicBool {
    static STOP: AtomicBool = AtomicBool::new(false);
    let handled = ctrlc::set_handler(|| {
        if STOP.swap(true, Relaxed) {
            std::process::exit(1);
        }
    });
    if let Err(error) = handled {
        warn(&format!("Ctrl-C will not clean up: {error}"));
    }
    &STOP
}
