//! The window. It shows the same offscreen picture that export reads back, with a panel beside it.
//!
//! `session` is what is being watched, `screen` gets it onto the window, and `controls` and `panel` change it.

mod clock;
mod controls;
mod fonts;
mod jobs;
mod painter;
mod panel;
mod screen;
mod session;
mod sound;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Fullscreen, Window, WindowId};

use crate::gpu::{Gpu, GpuOptions, Instance, PassTime, Size, Surface};
use crate::render::RenderSettings;
use crate::scene::{Description, Library, Scene};
use crate::{Error, Result};
use painter::Layout;
use panel::Panel;
use screen::Screen;
use session::Session;

/// Makes the scene's description again, when its file has changed.
pub type Reload = Arc<dyn Fn(&mut Library) -> Result<Description> + Send + Sync>;

/// How often a paused window looks at its scene file, and at work in the background.
const POLLING: Duration = Duration::from_millis(250);

pub struct Player {
    pub gpu: GpuOptions,
    /// Its size is ignored.
    pub settings: RenderSettings,
    /// In pixels. By default 1280x720, scaled as the desktop asks.
    pub size: Option<Size>,
    pub first_frame: f64,
    /// Where to loop back to the first frame. By default the whole timeline loops.
    pub loop_end: Option<f64>,
    pub paused: bool,
    pub panel: bool,
    /// The frame that RenderDoc captures.
    pub capture: Option<f64>,
    /// Whether to keep every pass's time.
    pub profile: bool,
    pub reload: Reload,
    /// Once set, the window closes.
    pub stop: &'static AtomicBool,
    /// Given each message that the panel shows too.
    pub say: fn(&str),
}

impl Player {
    /// Plays until the window is closed, and returns the passes' times if they were asked for.
    pub fn play(self, scene: Scene, library: Library) -> Result<Vec<PassTime>> {
        let instance = Instance::new(self.gpu.validate, true)?;
        let mut builder = EventLoop::builder();
        #[cfg(all(unix, not(target_vendor = "apple")))]
        if !instance.offers_wayland() {
            winit::platform::x11::EventLoopBuilderExtX11::with_x11(&mut builder);
        }
        let no_display = |_| {
            Error::System("there is no display to open a window on; `odori render FILE... -o OUT` needs none".into())
        };
        let events = builder.build().map_err(no_display)?;
        let session = Session::new(&self, scene, library);
        let mut app = App { player: self, instance: Some(instance), session, open: None, result: Ok(()) };
        events.run_app(&mut app).map_err(window_error)?;

        let App { session, open, result, .. } = app;
        drop(session);
        result?;
        open.map_or(Ok(Vec::new()), |open| open.screen.close())
    }
}

fn window_error(error: impl std::fmt::Display) -> Error {
    Error::System(format!("the window failed: {error}"))
}

struct App {
    player: Player,
    /// Until the window opens.
    instance: Option<Arc<Instance>>,
    session: Session,
    open: Option<Open>,
    result: Result<()>,
}

struct Open {
    window: Arc<Window>,
    screen: Screen,
    input: egui_winit::State,
    panel: Panel,
    is_occluded: bool,
    /// When the next frame is wanted.
    due: Option<Instant>,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop, instance: Arc<Instance>) -> Result<Open> {
        let size = self.player.size.map_or(LogicalSize::new(1280, 720).into(), |size| {
            winit::dpi::Size::from(PhysicalSize::new(size.x, size.y))
        });
        let attributes = Window::default_attributes().with_title(self.session.title()).with_inner_size(size);
        let window = Arc::new(events.create_window(attributes).map_err(window_error)?);
        let surface = Surface::new(&instance, window.clone())?;
        let gpu = Gpu::open(instance, &self.player.gpu, Some(&surface))?;
        if gpu.adapter().is_software() && self.player.gpu.device.is_none() {
            self.session.tell(format!("warning: no GPU was found, so {} renders on the CPU", gpu.adapter().name));
        }
        let (context, scale) = (egui::Context::default(), Some(window.scale_factor() as f32));
        context.set_theme(egui::Theme::Dark);
        fonts::add_japanese(&context);
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, &window, scale, None, Some(4096));
        let screen = Screen::new(&gpu, surface, &self.player)?;
        Ok(Open {
            window,
            screen,
            input,
            panel: Panel::new(self.player.panel),
            is_occluded: false,
            due: Some(Instant::now()),
        })
    }

    fn stop_on(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() && self.result.is_ok() {
            self.result = result;
            events.exit();
        }
    }
}

impl Open {
    fn redraw(&mut self, events: &ActiveEventLoop, session: &mut Session) -> Result<()> {
        let context = self.input.egui_ctx().clone();
        let mut covered = egui::Vec2::ZERO;
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| {
            controls::follow_keys(ui, session, &mut self.panel, &mut self.screen);
            self.panel.show(ui, session, &mut self.screen);
            covered = ui.ctx().content_rect().size() - ui.available_rect_before_wrap().size();
            controls::follow_mouse(ui, session);
        });
        self.input.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        let mut delay = Duration::MAX;
        for viewport in output.viewport_output.values() {
            delay = viewport.repaint_delay;
            for command in &viewport.commands {
                match command {
                    egui::ViewportCommand::Close => events.exit(),
                    egui::ViewportCommand::Fullscreen(_) => {
                        self.window.set_fullscreen(self.window.fullscreen().xor(Some(Fullscreen::Borderless(None))))
                    }
                    _ => {}
                }
            }
        }
        session.apply_edits();
        self.screen.painter.update(&mut output.textures_delta);
        let scale = output.pixels_per_point;
        let covered = (glam::Vec2::new(covered.x, covered.y) * scale).round().as_uvec2();
        let layout = Layout { meshes: context.tessellate(output.shapes, scale), scale, covered };
        if self.screen.draw_or_undo(session, &layout)? {
            delay = Duration::ZERO;
        }
        self.due = Instant::now().checked_add(delay);
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(instance) = self.instance.take() {
            let opened = self.open(events, instance).map(|open| self.open = Some(open));
            self.stop_on(events, opened);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|_| !events.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => {
                let drawn = open.redraw(events, &mut self.session);
                self.stop_on(events, drawn);
            }
            WindowEvent::DroppedFile(path) => self.session.to_open.push(path),
            event => {
                if let WindowEvent::Occluded(is_occluded) = event {
                    open.is_occluded = is_occluded;
                }
                if open.input.on_window_event(&open.window, &event).repaint {
                    open.due = Some(Instant::now());
                }
            }
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.player.stop.load(Ordering::Relaxed) {
            return self.stop_on(events, Err(Error::Interrupted));
        }
        let (Some(open), now) = (&mut self.open, Instant::now()) else { return };
        if self.session.poll() {
            open.window.set_title(&self.session.title());
            open.due = Some(now);
        }
        let is_seen = !open.is_occluded && open.window.is_minimized() != Some(true);
        if is_seen && open.due.take_if(|due| *due <= now).is_some() {
            open.window.request_redraw();
        }
        events.set_control_flow(ControlFlow::WaitUntil(
            open.due.filter(|_| is_seen).map_or(now + POLLING, |due| due.min(now + POLLING)),
        ));
    }
}
