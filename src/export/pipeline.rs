//! Export as a ring of slots that pass through three stages, so that none waits for another:
//!
//! one thread poses and simulates -> this thread records and submits -> writers wait for the GPU and encode.
//!
//! Whichever stage fails drops its end of a channel, and the others run dry and stop.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};

use super::offscreen::Readback;
use super::{Export, Offscreen, Progress, Shot, Watch};
use crate::gpu::Capture;
use crate::render::Encoding;
use crate::scene::{Playhead, Scene};
use crate::snapshot::Snapshot;
use crate::{Error, Result};

/// The most that the ring's pictures take, so that huge frames get a shorter ring.
const RING_BYTES: usize = 1 << 30;

#[derive(Default)]
pub struct Slot {
    /// `None` for a lead-in, which is drawn but not kept.
    shot: Option<Shot>,
    pub snapshot: Snapshot,
    pub readback: Readback,
}

/// Where finished frames go.
pub trait Sink: Sync {
    /// Whether frames may be written in any order, by several threads at once.
    fn is_parallel(&self) -> bool {
        false
    }

    fn write(&self, shot: &Shot, slot: &Slot) -> Result<()>;
}

/// Hands each frame's bytes to a function.
pub struct Stream<F>(pub F);

impl<F: Fn(&[u8]) -> Result<()> + Sync> Sink for Stream<F> {
    fn write(&self, _: &Shot, slot: &Slot) -> Result<()> {
        self.0(slot.readback.pixels()?)
    }
}

pub fn run(
    offscreen: &mut Offscreen,
    scene: &mut Scene,
    shots: &[Shot],
    (encoding, sink): (Encoding, &dyn Sink),
    export: &Export,
    watch: Watch,
) -> Result<()> {
    let mut capture = export.capture.map(|_| Capture::connect()).transpose()?;
    let with_data = !export.data.is_empty();
    let affordable = RING_BYTES / (encoding.bytes(offscreen.size()) * if with_data { 5 } else { 1 });
    let writers =
        if sink.is_parallel() { rayon::current_num_threads() } else { 1 }.min(shots.len()).min(affordable.max(1));
    let ((free, free_slots), (posed, posed_slots), (drawn, drawn_slots)) = (channel(), channel(), channel());
    for _ in 0..(writers + 4).min(affordable.max(2)) {
        let _ = free.send(Slot::default());
    }
    let (aspect, drawn_slots) = (offscreen.aspect(), Mutex::new(drawn_slots));

    std::thread::scope(|threads| {
        threads.spawn(move || pose(scene, shots, aspect, &free_slots, &posed, watch.stop));
        let start_writer = |_| {
            let (free, drawn_slots) = (free.clone(), &drawn_slots);
            threads.spawn(move || write(sink, drawn_slots, &free, watch))
        };
        let writers: Vec<_> = (0..writers).map(start_writer).collect();

        let mut render = || -> Result<()> {
            // Until the last frame is on its way, a writer ends only by failing.
            while !writers.iter().any(|writer| writer.is_finished()) && !watch.stop.load(Relaxed) {
                // Waiting in short spells notices a writer that failed while it held the last slot.
                let mut slot: Slot = match posed_slots.recv_timeout(std::time::Duration::from_millis(50)) {
                    Ok(slot) => slot,
                    Err(std::sync::mpsc::RecvTimeoutError::Timeout) => continue,
                    Err(_) => break,
                };
                let Some(shot) = slot.shot else {
                    offscreen.lead_in(&slot.snapshot)?;
                    let _ = free.send(slot);
                    continue;
                };
                let mut submit = || offscreen.submit(&slot.snapshot, (encoding, with_data), &mut slot.readback);
                match capture.as_mut().filter(|_| export.capture == Some(shot.frame)) {
                    Some(capture) => (watch.progress)(Progress::Captured(capture.around(submit)?)),
                    None => submit()?,
                }
                let _ = drawn.send(slot);
            }
            Ok(())
        };
        let rendered = render();
        drop((drawn, free, posed_slots));
        let written: Vec<_> = writers
            .into_iter()
            .map(|writer| writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect();
        if watch.stop.load(Relaxed) { Err(Error::Interrupted) } else { rendered.and(written.into_iter().collect()) }
    })
}

/// Ends early, with `None`, when the other stages have gone.
fn pose(
    scene: &mut Scene,
    shots: &[Shot],
    aspect: f32,
    free: &Receiver<Slot>,
    posed: &Sender<Slot>,
    stop: &AtomicBool,
) -> Option<()> {
    let mut playhead = Playhead::default();
    for &shot in shots {
        for steps in playhead.move_to(scene.description(), shot.frame) {
            let mut slot = free.recv().ok()?;
            scene.lead_in(steps, aspect, &mut slot.snapshot);
            posed.send(Slot { shot: None, ..slot }).ok()?;
        }
        let mut slot = free.recv().ok()?;
        scene.run_up_to(shot.frame, || stop.load(Relaxed))?;
        scene.snapshot(shot.frame, aspect, &mut slot.snapshot);
        posed.send(Slot { shot: Some(shot), ..slot }).ok()?;
    }
    Some(())
}

fn write(sink: &dyn Sink, drawn: &Mutex<Receiver<Slot>>, free: &Sender<Slot>, watch: Watch) -> Result<()> {
    let next = || drawn.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
    while let Some(slot) = next() {
        sink.write(&slot.shot.unwrap_or_default(), &slot)?;
        (watch.progress)(Progress::FrameDone);
        let _ = free.send(slot);
    }
    Ok(())
}
