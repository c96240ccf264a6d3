//! A renderer whose pictures go to the CPU.

use crate::Result;
use crate::gpu::{Buffer, Frames, Gpu, Memory, PassTime, Size, Ticket};
use crate::model::Texture;
use crate::render::{DataPixel, Encoder, Encoding, RenderSettings, Renderer};
use crate::scene::{Playhead, Scene};
use crate::snapshot::Snapshot;

/// Renders frames with no window.
pub struct Offscreen {
    gpu: Gpu,
    frames: Frames,
    renderer: Renderer,
    encoder: Encoder,
}

/// Where one frame arrives. Any thread can wait for it.
#[derive(Default)]
pub(super) struct Readback {
    picture: Option<Buffer>,
    data: Option<Buffer>,
    /// Of the picture and the data.
    bytes: [usize; 2],
    ticket: Ticket,
}

impl Readback {
    pub fn pixels(&self) -> Result<&[u8]> {
        self.read(&self.picture, self.bytes[0])
    }

    /// Empty unless they were asked for.
    pub fn data(&self) -> Result<&[DataPixel]> {
        Ok(bytemuck::try_cast_slice(self.read(&self.data, self.bytes[1])?).unwrap_or_default())
    }

    fn read<'a>(&self, buffer: &'a Option<Buffer>, bytes: usize) -> Result<&'a [u8]> {
        Ok(buffer.as_ref().map(|buffer| buffer.read(self.ticket)).transpose()?.map_or(&[], |mapped| &mapped[..bytes]))
    }
}

impl Offscreen {
    pub fn new(gpu: &Gpu, settings: RenderSettings) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            frames: Frames::new(gpu)?,
            renderer: Renderer::new(gpu, settings)?,
            encoder: Encoder::new(gpu)?,
        })
    }

    pub fn size(&self) -> Size {
        self.renderer.settings().size
    }

    pub fn aspect(&self) -> f32 {
        self.size().x as f32 / self.size().y as f32
    }

    pub fn resize(&mut self, size: Size) -> Result<()> {
        Ok(self.renderer.resize(&self.gpu, size)?)
    }

    /// One frame of `scene`. For many in a row, [`Export`](super::Export) is faster.
    pub fn render(&mut self, scene: &mut Scene, frame: f64) -> Result<Texture> {
        let mut snapshot = Snapshot::default();
        for steps in Playhead::default().move_to(scene.description(), frame) {
            scene.lead_in(steps, self.aspect(), &mut snapshot);
            self.lead_in(&snapshot)?;
        }
        scene.snapshot(frame, self.aspect(), &mut snapshot);
        self.render_snapshot(&snapshot)
    }

    pub fn render_snapshot(&mut self, snapshot: &Snapshot) -> Result<Texture> {
        let mut readback = Readback::default();
        let encoding = if snapshot.background.w < 1.0 { Encoding::Straight } else { Encoding::Opaque };
        self.submit(snapshot, (encoding, false), &mut readback)?;
        Ok(Texture { width: self.size().x, height: self.size().y, pixels: readback.pixels()?.to_vec() })
    }

    /// The depth, normal and IDs at each pixel.
    pub fn render_data(&mut self, snapshot: &Snapshot) -> Result<Vec<DataPixel>> {
        let mut readback = Readback::default();
        self.submit(snapshot, (Encoding::Opaque, true), &mut readback)?;
        Ok(readback.data()?.to_vec())
    }

    /// Waits, and hands over the passes' times since the last call. Nothing is timed before the first.
    pub fn take_times(&mut self) -> Result<Vec<PassTime>> {
        Ok(self.frames.finished_times()?)
    }

    pub(super) fn lead_in(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.frames.submit(|commands| {
            commands.pass(c"lead-in", |commands| self.renderer.record_lead_in(commands, snapshot))
        })?;
        Ok(())
    }

    /// Starts a frame on its way to `readback`, with the data passes too if asked, and returns at once.
    pub(super) fn submit(
        &mut self,
        snapshot: &Snapshot,
        (encoding, with_data): (Encoding, bool),
        readback: &mut Readback,
    ) -> Result<()> {
        let size = self.size();
        readback.bytes = [
            encoding.bytes(size),
            if with_data { size.x as usize * size.y as usize * size_of::<DataPixel>() } else { 0 },
        ];
        for (buffer, bytes) in [&mut readback.picture, &mut readback.data].into_iter().zip(readback.bytes) {
            if buffer.as_ref().map_or(0, Buffer::size) < bytes as u64 {
                *buffer = Some(Buffer::new(&self.gpu, "readback", bytes as u64, Memory::Readback)?);
            }
        }
        readback.ticket = self.frames.submit(|commands| {
            commands.pass(c"frame", |commands| {
                let picture = self.renderer.record(commands, snapshot)?;
                readback
                    .picture
                    .iter()
                    .try_for_each(|output| self.encoder.record(commands, picture, encoding, output.slice()))?;
                readback
                    .data
                    .iter()
                    .filter(|_| with_data)
                    .try_for_each(|output| self.renderer.record_data(commands, snapshot, output.slice()))
            })
        })?;
        Ok(())
    }
}
