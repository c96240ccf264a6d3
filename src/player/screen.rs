//! Gets the session's picture, and the panel beside it, onto the window.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::Player;
use super::painter::{Layout, Painter};
use super::session::Session;
use crate::gpu::{
    self, Barrier, Buffer, Capture, Frames, Gpu, Image, ImageDesc, ImageUsage, Memory, PassTime, Size, Surface,
    Swapchain, Use,
};
use crate::model::Texture;
use crate::render::{COLOUR, Encoder, Encoding, RenderSettings, Renderer, Strategy};
use crate::scene::{Description, Playhead};
use crate::snapshot::Snapshot;
use crate::{Error, Result};

/// How long one redraw may spend catching up with a seek, before the window gets its turn again.
const PATIENCE: Duration = Duration::from_millis(100);
const GRAPHED_FRAMES: usize = 120;

pub struct Screen {
    frames: Frames,
    renderer: Renderer,
    pub painter: Painter,
    swapchain: Swapchain,
    /// The latest picture, so that the panel can change without the stage being drawn again; and the two together.
    /// Between submissions both are [`Use::TransferRead`].
    images: Option<[Image; 2]>,
    playhead: Playhead,
    /// The frame that is being caught up with, and the steps of feedback still to take.
    pending: Option<(f64, Range<u32>)>,
    /// The passes of the latest frames.
    pub recent: VecDeque<Vec<PassTime>>,
    profile: Option<Vec<PassTime>>,
    /// What was last drawn without an error.
    drawable: Option<(Description, Strategy)>,
    pub wants_screenshot: bool,
    /// The frame that RenderDoc captures when the clock reaches it.
    pub capture_from: Option<f64>,
    pub gpu: Gpu,
}

impl Screen {
    pub fn new(gpu: &Gpu, surface: Surface, player: &Player) -> Result<Self> {
        player.capture.map(|_| Capture::connect()).transpose()?;
        let mut frames = Frames::new(gpu)?;
        // Times are kept from the first call on.
        frames.take_times();
        Ok(Self {
            frames,
            renderer: Renderer::new(gpu, RenderSettings { size: Size::ONE, ..player.settings })?,
            painter: Painter::new(gpu)?,
            swapchain: Swapchain::new(gpu, surface)?,
            images: None,
            playhead: Playhead::default(),
            pending: None,
            recent: VecDeque::new(),
            profile: player.profile.then(Vec::new),
            drawable: None,
            wants_screenshot: false,
            capture_from: player.capture,
            gpu: gpu.clone(),
        })
    }

    /// Fails on a leak or a validation message.
    pub fn close(mut self) -> Result<Vec<PassTime>> {
        let (gpu, times) = (self.gpu.clone(), self.profile.take());
        drop(self);
        gpu.close()?;
        Ok(times.unwrap_or_default())
    }

    pub fn settings(&self) -> RenderSettings {
        self.renderer.settings()
    }

    pub fn set_skinning(&mut self, strategy: Strategy) {
        self.renderer.set_skinning(&self.gpu, strategy);
    }

    pub fn is_catching_up(&self) -> bool {
        self.pending.is_some()
    }

    /// An edit that asks too much of the device is taken back. Returns whether another frame should follow at once.
    pub fn draw_or_undo(&mut self, session: &mut Session, panel: &Layout) -> Result<bool> {
        let (drawn, skinning) = (self.draw(session, panel), self.settings().skinning);
        let is_edited = self
            .drawable
            .as_ref()
            .is_none_or(|(description, strategy)| *description != session.wanted || *strategy != skinning);
        match (drawn, self.drawable.as_ref().filter(|_| is_edited)) {
            (
                Err(error @ Error::Gpu(gpu::Error::Unsupported(_) | gpu::Error::Memory { .. })),
                Some((description, strategy)),
            ) => {
                (session.wanted, session.is_feedback_changed) = (description.clone(), true);
                self.set_skinning(*strategy);
                session.fail(&error);
                Ok(true)
            }
            (drawn, _) => {
                if is_edited && !session.is_changed {
                    self.drawable = Some((session.wanted.clone(), skinning));
                }
                drawn
            }
        }
    }

    fn draw(&mut self, session: &mut Session, panel: &Layout) -> Result<bool> {
        let Some(window) = self.swapchain.prepare()? else { return Ok(false) };
        let sizes = [window.saturating_sub(panel.covered).max(Size::ONE), window];
        if self.images.as_ref().is_none_or(|images| images.each_ref().map(Image::size) != sizes) {
            self.resize(sizes)?;
            session.is_feedback_changed = true;
        }
        let capture_from = self.capture_from.filter(|_| self.pending.is_none());
        let before = session.clock.frame();
        let mut frame = if self.pending.is_some() { before } else { session.clock.tick(session.scene.last_frame()) };
        if let Some(wanted) =
            capture_from.filter(|wanted| (before..frame).contains(wanted) || *wanted > before && frame < before)
        {
            session.clock.seek(wanted);
            frame = wanted;
        }
        session.is_changed |= session.is_feedback_changed
            || self.wants_screenshot
            || frame != session.snapshot.frame
            || capture_from == Some(frame);
        let is_fresh = session.is_changed && self.catch_up(session, frame)?;
        let screenshot =
            (is_fresh && std::mem::take(&mut self.wants_screenshot)).then(|| self.screenshot_buffer()).transpose()?;

        let is_captured = is_fresh && self.capture_from.take_if(|wanted| *wanted == frame).is_some();
        let mut is_shown = false;
        let mut present = || {
            self.present(is_fresh.then_some(&session.snapshot), screenshot.as_ref(), panel)
                .map(|shown| is_shown = shown)
        };
        match is_captured.then(Capture::connect) {
            Some(Ok(mut capture)) => {
                let path = capture.around(present)?;
                session.tell(format!("captured {}", path.display()));
            }
            Some(Err(error)) => present().map(|()| session.fail(&error.into()))?,
            None => present()?,
        }
        if let Some(buffer) = screenshot {
            let saved = self.save_screenshot(&buffer, frame);
            session.report(saved, |path| format!("wrote {}", path.display()));
        }
        let is_moving = session.is_changed || session.clock.is_playing() && session.scene.last_frame() > 0;
        // No later frame would bring in the times of a still one, so the graph waits for them and is drawn again.
        let is_settling = is_fresh && !is_moving && !panel.meshes.is_empty();
        if is_settling {
            self.frames.finish()?;
        }
        self.collect_times();
        Ok(!is_shown || is_moving || is_settling)
    }

    fn resize(&mut self, [picture, window]: [Size; 2]) -> Result<()> {
        self.renderer.resize(&self.gpu, picture)?;
        let usage = ImageUsage::COLOR_ATTACHMENT | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST;
        let [kept, composed] = [("latest picture", picture), ("picture with panel", window)]
            .map(|(name, size)| Image::new(&self.gpu, name, ImageDesc::new(size, COLOUR, usage)));
        let (images, earlier) = ([kept?, composed?], self.images.take());
        let [kept, _] = &images;
        self.frames.submit(|commands| {
            commands.barrier(&[Barrier::image(kept, Use::Nothing, Use::TransferWrite)]);
            // Stretched, the old picture stands in until there is a new one.
            match &earlier {
                Some([old, _]) => commands.blit_image(old, kept),
                None => commands.clear_image(kept),
            }
            commands.barrier(&[Barrier::image(kept, Use::TransferWrite, Use::TransferRead)]);
            Ok(())
        })?;
        self.images = Some(images);
        Ok(())
    }

    /// Works toward a snapshot of `frame` for a while, and returns whether the session now has it.
    fn catch_up(&mut self, session: &mut Session, frame: f64) -> Result<bool> {
        let (start, size, was_behind) = (Instant::now(), self.settings().size.as_vec2(), self.pending.is_some());
        if let Some((_, steps)) = self.pending.take_if(|(wanted, _)| *wanted != frame) {
            self.playhead = Playhead::before(steps.start);
        }
        if std::mem::take(&mut session.is_feedback_changed) {
            (self.playhead, self.pending) = (Playhead::default(), None);
        }
        let (_, steps) =
            self.pending.get_or_insert_with(|| (frame, self.playhead.move_to(session.scene.description(), frame)));
        let mut lead_in = Snapshot::default();
        while start.elapsed() < PATIENCE
            && let Some(step) = steps.next()
        {
            session.scene.lead_in(step, size.x / size.y, &mut lead_in);
            self.frames.submit(|commands| self.renderer.record_lead_in(commands, &lead_in))?;
        }
        if !Range::is_empty(steps) || session.scene.run_up_to(frame, || start.elapsed() > PATIENCE).is_none() {
            return Ok(false);
        }
        // The clock waits for a seek, or a slow machine would never catch it.
        if was_behind {
            session.clock.seek(frame);
        }
        session.scene.snapshot(frame, size.x / size.y, &mut session.snapshot);
        (self.pending, session.is_changed) = (None, false);
        Ok(true)
    }

    fn present(&mut self, snapshot: Option<&Snapshot>, screenshot: Option<&Buffer>, panel: &Layout) -> Result<bool> {
        let Some([kept, composed]) = &self.images else { return Ok(false) };
        let reuse = |image| Barrier::image(image, Use::TransferRead, Use::TransferWrite).discarding();
        let mut commands = self.frames.begin()?;
        if let Some(snapshot) = snapshot {
            commands.pass(c"frame", |commands| {
                let picture = self.renderer.record(commands, snapshot)?;
                commands.barrier(&[Barrier::image(picture, Use::AnyRead, Use::TransferRead), reuse(kept)]);
                commands.copy_image(picture, kept);
                commands.barrier(&[Barrier::image(kept, Use::TransferWrite, Use::TransferRead)]);
                let Some(output) = screenshot else { return Ok(()) };
                commands.barrier(&[Barrier::image(picture, Use::TransferRead, Use::AnyRead)]);
                Encoder::new(commands.gpu())?.record(commands, picture, Encoding::Straight, output.slice())
            })?;
        }
        if !panel.meshes.is_empty() {
            commands.pass(c"panel", |commands| {
                commands.barrier(&[reuse(composed)]);
                commands.clear_image(composed);
                commands.barrier(&[Barrier::image(composed, Use::TransferWrite, Use::TransferWrite)]);
                commands.copy_image(kept, composed);
                commands.barrier(&[Barrier::image(composed, Use::TransferWrite, Use::ColourTarget)]);
                self.painter.record(commands, composed, panel)
            })?;
            commands.barrier(&[Barrier::image(composed, Use::ColourTarget, Use::TransferRead)]);
        }
        Ok(self.swapchain.present(commands, if panel.meshes.is_empty() { kept } else { composed })?)
    }

    fn screenshot_buffer(&self) -> Result<Buffer> {
        Ok(Buffer::new(
            &self.gpu,
            "screenshot",
            Encoding::Straight.bytes(self.settings().size) as u64,
            Memory::Readback,
        )?)
    }

    /// Into the current folder, named after its frame, and never over another file.
    fn save_screenshot(&mut self, buffer: &Buffer, frame: f64) -> Result<PathBuf> {
        let (size, copied) = (self.settings().size, self.frames.submit(|_| Ok(()))?);
        let picture = Texture {
            width: size.x,
            height: size.y,
            pixels: buffer.read(copied)?[..Encoding::Straight.bytes(size)].to_vec(),
        };
        let mut names = (1..10_000).map(|take| {
            PathBuf::from(if take == 1 {
                format!("odori-{frame:04.0}.png")
            } else {
                format!("odori-{frame:04.0}-{take}.png")
            })
        });
        let path = names
            .find(|path| !path.exists())
            .ok_or_else(|| Error::System("there are too many screenshots of this frame".into()))?;
        picture.save_png(&path, false).map(|()| path)
    }

    fn collect_times(&mut self) {
        for time in self.frames.take_times() {
            self.profile.iter_mut().for_each(|all| all.push(time));
            if time.name == c"frame" {
                let mut passes = if self.recent.len() < GRAPHED_FRAMES {
                    Vec::new()
                } else {
                    self.recent.pop_front().unwrap_or_default()
                };
                passes.clear();
                self.recent.push_back(passes);
            } else if let Some(passes) = self.recent.back_mut().filter(|_| time.depth == 1) {
                passes.push(time);
            }
        }
    }
}
