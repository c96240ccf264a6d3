//! The passes' times over many frames, as a table and as a Chrome trace.

use std::fmt::Write;
use std::time::Duration;

use serde_json::{Value, json};

use crate::gpu::PassTime;

/// The median and the 99th percentile.
pub fn percentiles(values: &mut [f64]) -> [f64; 2] {
    values.sort_by(f64::total_cmp);
    [0.5, 0.99].map(|share| {
        values.get((values.len().saturating_sub(1) as f64 * share).round() as usize).copied().unwrap_or(f64::NAN)
    })
}

/// One pass over all the times that it ran.
pub struct PassSummary {
    /// Its name after those of the passes around it.
    pub path: Vec<&'static str>,
    pub runs: usize,
    /// Median and 99th percentile, in milliseconds.
    pub gpu_ms: [f64; 2],
    pub cpu_ms: [f64; 2],
}

/// In the order in which they run, each below the pass around it.
pub fn summarise(times: &[PassTime]) -> Vec<PassSummary> {
    let (mut passes, mut path) = (Vec::<(Vec<&'static str>, [Vec<f64>; 2])>::new(), Vec::new());
    let mut previous = 0;
    for time in times {
        path.truncate(time.depth);
        path.push(time.name.to_str().unwrap_or_default());
        previous = passes.iter().position(|(known, _)| *known == path).unwrap_or_else(|| {
            let place =
                (previous + 1..passes.len()).find(|&next| passes[next].0.len() <= path.len()).unwrap_or(passes.len());
            passes.insert(place, (path.clone(), Default::default()));
            place
        });
        passes[previous]
            .1
            .iter_mut()
            .zip([time.gpu, time.cpu])
            .for_each(|(all, time)| all.push(time.as_secs_f64() * 1e3));
    }
    let summary = |(path, [mut gpu, mut cpu]): (_, [Vec<f64>; 2])| PassSummary {
        path,
        runs: gpu.len(),
        gpu_ms: percentiles(&mut gpu),
        cpu_ms: percentiles(&mut cpu),
    };
    passes.into_iter().map(summary).collect()
}

pub fn table(times: &[PassTime]) -> String {
    let mut table = format!("{:24} {:>7} {:>9} {:>9} {:>9} {:>9}\n", "pass", "runs", "GPU ms", "99%", "CPU ms", "99%");
    for PassSummary { path, runs, gpu_ms: [gpu, gpu_worst], cpu_ms: [cpu, cpu_worst] } in summarise(times) {
        let name = "  ".repeat(path.len() - 1) + path[path.len() - 1];
        let _ = writeln!(table, "{name:24} {runs:7} {gpu:9.3} {gpu_worst:9.3} {cpu:9.3} {cpu_worst:9.3}");
    }
    table
}

/// For `chrome://tracing` and Perfetto. The two clocks are lined up so that no pass runs before it was recorded.
pub fn chrome_trace(times: &[PassTime]) -> Value {
    let micros = |duration: Duration| duration.as_secs_f64() * 1e6;
    let cpu_start = |time: &PassTime| micros(time.cpu_start - times[0].cpu_start);
    let shift =
        times.iter().map(|time| cpu_start(time) + micros(time.cpu) - micros(time.gpu_start)).fold(f64::MIN, f64::max);
    let names = ["CPU recording", "GPU"].into_iter().zip(0..).map(
        |(name, thread)| json!({ "ph": "M", "name": "thread_name", "pid": 0, "tid": thread, "args": { "name": name } }),
    );
    let spans = times.iter().flat_map(|time| {
        let span = |thread: u32, start: f64, length| json!({ "ph": "X", "name": time.name.to_string_lossy(), "pid": 0, "tid": thread, "ts": start, "dur": micros(length) });
        [span(0, cpu_start(time), time.cpu), span(1, micros(time.gpu_start) + shift, time.gpu)]
    });
    json!({ "traceEvents": names.chain(spans).collect::<Vec<_>>() })
}
