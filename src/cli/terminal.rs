//! Results go to standard output; progress, warnings and errors to standard error.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use indicatif::{ProgressBar, ProgressStyle};
use odori::export::{self, Watch};
use odori::{Error, Gpu, Result, printable};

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

/// A progress bar, shown only on a terminal.
pub struct Progress {
    bar: ProgressBar,
    unit: &'static str,
}

impl Progress {
    pub fn new(unit: &'static str) -> Self {
        let style =
            ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{per_sec:1}}, {{eta}} left"));
        Self { bar: ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())), unit }
    }

    pub fn done(&self) -> u64 {
        self.bar.position()
    }

    /// Shows how `work` gets on, and lets Ctrl-C stop it.
    pub fn watch(&self, gpu: &Gpu, work: impl FnOnce(Watch) -> Result<()>) -> Result<()> {
        let Self { bar, unit } = self;
        let progress = |progress| match progress {
            export::Progress::Started(count) => bar.set_length(count as u64),
            export::Progress::FrameDone => bar.inc(1),
            export::Progress::Captured(path) => bar.suspend(|| say(&format!("captured {}", path.display()))),
            export::Progress::Warning(warning) => bar.suspend(|| warn(&warning)),
        };
        let result = work(Watch { progress: &progress, stop: interruption() });
        let (done, seconds) = (self.done(), bar.elapsed().as_secs_f64());
        if result.is_ok() && done > 1 && !bar.is_hidden() {
            bar.suspend(|| {
                say(&format!(
                    "{done} {unit} in {seconds:.1} s ({:.1} a second) on {}",
                    done as f64 / seconds,
                    gpu.adapter().name
                ))
            });
        }
        result
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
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
