use clap::Args;
use odori::Result;
use odori::gpu::{self, Adapter, Instance};
use serde_json::json;

use super::terminal;

/// List GPUs, and say why one cannot be used
#[derive(Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let adapters = Adapter::list(&*Instance::new(false, false)?, None)?;
    let default = Adapter::choose(adapters.clone(), None).ok().map(|adapter| adapter.index);
    if adapters.iter().all(Adapter::is_software) {
        terminal::warn(&format!("only a software driver was found. {}", gpu::DRIVER_ADVICE));
    }
    if arguments.json {
        let describe = |adapter: &Adapter| {
            json!({
                "index": adapter.index, "name": adapter.name, "uuid": adapter.uuid, "kind": adapter.kind, "driver": adapter.driver,
                "vulkan": adapter.vulkan, "memory_bytes": adapter.memory_bytes, "msaa": adapter.sample_counts(),
                "geometry_shader": adapter.geometry_shader, "atomics_64": adapter.atomics_64,
                "usable": adapter.problems.is_empty(), "problems": adapter.problems, "default": Some(adapter.index) == default,
            })
        };
        return terminal::print_json(&adapters.iter().map(describe).collect());
    }
    adapters.iter().try_for_each(|adapter| {
        let Adapter { index, name, uuid, kind, driver, vulkan, problems, .. } = adapter;
        let has = |feature: bool| if feature { "yes" } else { "no" };
        let verdict = match (problems.is_empty(), Some(*index) == default) {
            (false, _) => format!(" cannot be used: {}", problems.join("; ")),
            (true, true) => " (default)".into(),
            (true, false) => String::new(),
        };
        terminal::print(&format!(
            "{index}: {name}{verdict}\n   {kind:?}, {:.1} GiB, Vulkan {vulkan}, {driver}\n   MSAA {:?}, geometry shaders: {}, 64-bit atomics: {}\n   {uuid}\n",
            adapter.memory_bytes as f64 / f64::from(1 << 30),
            adapter.sample_counts(),
            has(adapter.geometry_shader),
            has(adapter.atomics_64),
        ))
    })
}
