use odori::{Gpu, GpuOptions, Offscreen, RenderSettings, Scene};

/// Renders one frame of a dance to memory: `cargo run --example frame -- model.pmx dance.vmd`.
fn main() -> odori::Result<()> {
    let files: Vec<String> = std::env::args().skip(1).collect();
    let mut scene = Scene::open(&files)?;

    let gpu = Gpu::new(&GpuOptions::default())?;
    let mut offscreen = Offscreen::new(&gpu, RenderSettings::default())?;
    let picture = offscreen.render(&mut scene, 45.0)?;

    println!("{}x{}, {} bytes of RGBA", picture.width, picture.height, picture.pixels.len());
    Ok(())
}
