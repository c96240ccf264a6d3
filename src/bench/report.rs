//! A benchmark's results as a table, JSON, CSV and a chart.

use std::fmt::Write;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::gpu::Gpu;
use crate::profile::percentiles;

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub device: String,
    pub driver: String,
    pub results: Vec<Measurement>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Measurement {
    pub name: String,
    /// The median.
    pub value: f64,
    pub unit: &'static str,
    /// The value of the run at the 99th percentile of time.
    pub p99: f64,
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

impl Measurement {
    /// `amount` for each of `seconds`.
    pub fn rate(name: impl Into<String>, unit: &'static str, amount: f64, mut seconds: Vec<f64>) -> Self {
        let [value, p99] = percentiles(&mut seconds).map(|seconds| amount / seconds);
        Self { name: name.into(), value, unit, p99, details: Map::new() }
    }

    /// Each of `seconds` times `scale`.
    pub fn time(name: impl Into<String>, unit: &'static str, scale: f64, mut seconds: Vec<f64>) -> Self {
        let [value, p99] = percentiles(&mut seconds).map(|seconds| seconds * scale);
        Self { name: name.into(), value, unit, p99, details: Map::new() }
    }

    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details.insert(name.into(), value.into());
        self
    }

    /// A ratio, without the digits that are noise.
    pub fn with_rounded(self, name: &str, value: f64) -> Self {
        self.with(name, (value * 100.0).round() / 100.0)
    }

    /// Its name without the last part. A chart draws those of one family to one scale.
    fn family(&self) -> (&str, &str) {
        (self.name.rsplit_once('/').map_or("", |(family, _)| family), self.unit)
    }
}

/// Three digits and an SI prefix.
fn short(value: f64) -> String {
    let (scale, prefix) = [(1e12, " T"), (1e9, " G"), (1e6, " M"), (1e4, " k")]
        .into_iter()
        .find(|(scale, _)| value >= *scale)
        .unwrap_or((1.0, ""));
    let value = value / if prefix == " k" { 1e3 } else { scale };
    format!("{value:.*}{prefix}", (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize)
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

impl Report {
    pub fn on(gpu: &Gpu) -> Self {
        Self {
            device: gpu.adapter().name.clone(),
            driver: gpu.adapter().driver.clone(),
            results: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub fn table(&self) -> String {
        let width = self.results.iter().map(|result| result.name.len()).max().unwrap_or(0);
        let mut table = format!("{}, {}\n\n{:width$} {:>9} {:>9}\n", self.device, self.driver, "", "median", "99%");
        for Measurement { name, value, unit, p99, details } in &self.results {
            let details = details
                .iter()
                .filter(|(_, value)| !value.is_object())
                .map(|(name, value)| format!("{} {}", name.replace('_', " "), plain(value)));
            let line = format!(
                "{name:width$} {:>9} {:>9}  {unit:12} {}",
                short(*value),
                short(*p99),
                details.collect::<Vec<_>>().join(", ")
            );
            let _ = writeln!(table, "{}", line.trim_end());
        }
        for result in &self.results {
            for (name, parts) in result.details.iter().filter_map(|(name, value)| Some((name, value.as_object()?))) {
                let parts: Vec<_> = parts.iter().map(|(part, value)| format!("{part} {value}")).collect();
                let _ = write!(
                    table,
                    "\n{} ({}), {}: {}",
                    result.name,
                    short(result.value),
                    name.replace('_', " "),
                    parts.join(", ")
                );
            }
        }
        self.notes.iter().fold(table, |table, note| table + "\n" + note).trim_end().to_owned() + "\n"
    }

    pub fn csv(&self) -> String {
        let mut columns: Vec<&String> = Vec::new();
        for name in self.results.iter().flat_map(|result| result.details.keys()) {
            columns.extend((!columns.contains(&name)).then_some(name));
        }
        let quoted = |field: String| {
            if field.contains([',', '"']) { format!("\"{}\"", field.replace('"', "\"\"")) } else { field }
        };
        let header = ["device", "driver", "name", "value", "unit", "p99"]
            .map(String::from)
            .into_iter()
            .chain(columns.iter().map(|name| name.to_string()));
        let rows = self.results.iter().map(|Measurement { name, value, unit, p99, details }| {
            let fixed = [
                self.device.clone(),
                self.driver.clone(),
                name.clone(),
                value.to_string(),
                unit.to_string(),
                p99.to_string(),
            ];
            fixed
                .into_iter()
                .chain(columns.iter().map(|name| details.get(*name).map(plain).unwrap_or_default()))
                .collect()
        });
        std::iter::once(header.collect())
            .chain(rows)
            .map(|row: Vec<String>| row.into_iter().map(quoted).collect::<Vec<_>>().join(",") + "\n")
            .collect()
    }

    /// Bars, in SVG.
    pub fn chart(&self) -> String {
        let text = |x: f64, y: usize, style: &str, text: &str| {
            format!("<text x='{x:.0}' y='{y}' {style}>{}</text>\n", text.replace('&', "&amp;").replace('<', "&lt;"))
        };
        let (mut body, mut y) =
            (text(16.0, 28, "font-size='16' font-weight='bold'", &format!("{}, {}", self.device, self.driver)), 36);
        for family in self.results.chunk_by(|a, b| a.family() == b.family()) {
            y += 32;
            body += &text(16.0, y, "font-weight='bold'", &format!("{} ({})", family[0].family().0, family[0].unit));
            let longest = family.iter().map(|result| result.value).fold(f64::MIN_POSITIVE, f64::max);
            for result in family {
                let length = (460.0 * result.value / longest).max(1.0);
                y += 22;
                body += &text(160.0, y, "text-anchor='end'", result.name.rsplit('/').next().unwrap_or_default());
                body +=
                    &format!("<rect x='170' y='{}' width='{length:.0}' height='16' rx='2' fill='#6858c8'/>\n", y - 13);
                body += &text(176.0 + length, y, "", &short(result.value));
            }
        }
        let frame = format!(
            "xmlns='http://www.w3.org/2000/svg' width='720' height='{}' font-family='sans-serif' font-size='13'",
            y + 20
        );
        format!("<svg {frame}>\n<rect width='100%' height='100%' fill='white'/>\n{body}</svg>\n")
    }
}
