//! Whole exports by the clock, physics included.

use std::fs::File;
use std::io::Write;

use super::{Measurement, Report, wall_seconds};
use crate::export::{FrameList, Output, VideoFormat, Watch};
use crate::gpu::Gpu;
use crate::render::{Encoding, RenderSettings};
use crate::scene::{Description, Library};
use crate::{Error, Export, Offscreen, Result, Scene};

const ROUNDS: usize = 3;

/// By default it takes the first 1,200 frames, or 60 on a software driver.
pub fn export(
    gpu: &Gpu,
    description: &Description,
    library: &mut Library,
    settings: RenderSettings,
    frames: Option<FrameList>,
) -> Result<Report> {
    let (mut report, mut offscreen) = (Report::on(gpu), Offscreen::new(gpu, settings)?);
    let frames =
        frames.unwrap_or_else(|| FrameList::range(0.0, if gpu.adapter().is_software() { 60.0 } else { 1200.0 }));
    let count = frames.shots(30.0)?.len();
    let folder = tempfile::tempdir().map_err(|error| Error::file(&std::env::temp_dir(), error))?;
    let to = |name: &str| {
        Ok::<_, Error>(Export {
            frames: Some(frames.clone()),
            overwrite: true,
            ..Export::to(Output::named(&folder.path().join(name))?)
        })
    };
    let raw = Export { output: Output::Raw, ..to("x.png")? };
    let size = format!("{}x{}", settings.size.x, settings.size.y);
    let rate = |name, seconds| {
        Measurement::rate(name, "frames/s", count as f64, seconds).with("frames", count).with("size", size.clone())
    };
    let mut load = || Scene::load(description.clone(), library);
    offscreen.render(&mut load()?, 0.0)?;
    // Each round loads the scene anew, so that it simulates again.
    let mut rounds = |run: &mut dyn FnMut(&mut Scene) -> Result<()>| {
        (0..ROUNDS).map(|_| load().and_then(|mut scene| wall_seconds(|| run(&mut scene)))).collect::<Result<Vec<_>>>()
    };

    // The frames reach host memory, and are dropped there as by `-o - > /dev/null`.
    report.results.push(rate(
        "export/raw",
        rounds(&mut |scene| raw.stream(&mut offscreen, scene, Encoding::Opaque, |_| Ok(())))?,
    ));
    let (pictures, video) = (to("%05d.png")?, to("video.mp4")?);
    report
        .results
        .push(rate("export/png", rounds(&mut |scene| pictures.run(&mut offscreen, scene, Watch::default()))?));
    let video_rate = match rounds(&mut |scene| video.run(&mut offscreen, scene, Watch::default())) {
        Ok(seconds) => rate("export/mp4", seconds),
        Err(error) => {
            report.notes.push(format!("video was left out: {error}"));
            return Ok(report);
        }
    };

    // ffmpeg by itself, with the same settings on the same frames.
    let path = folder.path().join("frames.nv12");
    let failed = |error| Error::file(&path, error);
    let file = File::create(&path).map_err(failed)?;
    raw.stream(&mut offscreen, &mut load()?, Encoding::Nv12, |pixels| (&file).write_all(pixels).map_err(failed))?;
    let encode = || {
        let mut ffmpeg = VideoFormat::Mp4.ffmpeg(settings.size, 30.0, false, &[]);
        let status = ffmpeg
            .arg(folder.path().join("alone.mp4"))
            .stdin(File::open(&path).map_err(failed)?)
            .status()
            .map_err(failed)?;
        if status.success() { Ok(()) } else { Err(Error::System(format!("ffmpeg failed ({status})"))) }
    };
    let alone = rate("export/ffmpeg-alone", (0..ROUNDS).map(|_| wall_seconds(encode)).collect::<Result<_>>()?);
    let share = 100.0 * video_rate.value / alone.value;
    report.results.extend([video_rate.with_rounded("percent_of_ffmpeg", share), alone]);
    Ok(report)
}
