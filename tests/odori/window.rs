//! The real window, under Xvfb and Weston.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use odori::model::Texture;

use crate::common::*;

/// A process that does not outlive its test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Desktop {
    player: Running,
    _server: Running,
    folder: Folder,
    display: String,
    window: String,
}

impl Desktop {
    fn open(folder: Folder, arguments: &str) -> Self {
        let server = folder
            .command("Xvfb -displayfd 1 -screen 0 1000x700x24 -nolisten tcp -noreset")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut server = Running(server.expect("Xvfb is needed"));
        let display = format!(
            "env -u WAYLAND_DISPLAY DISPLAY=:{}",
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap()
        );
        let log = std::fs::File::create(folder.path("log")).unwrap();
        let player =
            Running(folder.command(&format!("{display} odori {arguments} --validate")).stderr(log).spawn().unwrap());
        let window = String::from_utf8(
            folder.run(&format!("timeout 60 {display} xdotool search --sync --onlyvisible --name Odori")),
        )
        .unwrap();
        let desktop = Self { player, _server: server, folder, display, window };
        desktop.xdotool("windowmove WINDOW 0 0 windowfocus --sync WINDOW mousemove 60 60");
        desktop
    }

    fn xdotool(&self, line: &str) -> String {
        String::from_utf8(self.folder.run(&format!(
            "{} xdotool {}",
            self.display,
            line.replace("WINDOW", &self.window)
        )))
        .unwrap()
    }

    /// Waits for the next message that starts with `start`, after `act`.
    fn hear(&self, start: &str, act: impl FnOnce()) -> String {
        let messages = || {
            String::from_utf8(self.folder.read("log"))
                .unwrap()
                .lines()
                .filter_map(|line| Some(line.strip_prefix(start)?.to_owned()))
                .collect::<Vec<_>>()
        };
        let earlier = messages().len();
        act();
        wait_until(|| messages().len() > earlier);
        messages().remove(earlier)
    }

    /// The file's name and its picture.
    fn screenshot(&self) -> (String, Texture) {
        let name = self.hear("wrote ", || _ = self.xdotool("key s"));
        (name.clone(), self.folder.picture(&name))
    }

    /// What is really on the screen.
    fn grab(&self, width: u32, height: u32) -> Texture {
        let screen = self.display.rsplit('=').next().unwrap();
        let pixels = self.folder.run(&format!("ffmpeg -v error -f x11grab -draw_mouse 0 -s {width}x{height} -i {screen} -frames 1 -f rawvideo -pix_fmt rgba -"));
        Texture { width, height, pixels }
    }

    fn render(&self, arguments: &str) -> Texture {
        self.folder.run(&format!("odori render {arguments} --overwrite -o render.png"));
        self.folder.picture("render.png")
    }

    /// A validation message or a leak would make the status 1.
    fn quit(mut self) {
        self.xdotool("key q");
        wait_until(|| self.player.0.try_wait().unwrap().is_some());
        assert!(self.player.0.wait().unwrap().success(), "{}", String::from_utf8_lossy(&self.folder.read("log")));
    }
}

#[test]
fn it_plays_pauses_seeks_resizes_and_shows_what_render_gives() {
    let desktop = Desktop::open(Folder::new(), "--size 400x300");
    assert_eq!(desktop.xdotool("getwindowname WINDOW").trim(), "showcase.toml - Odori");
    wait_until(|| desktop.screenshot().0 != "odori-0000.png");
    for step in 0..20 {
        desktop.xdotool(&format!(
            "windowsize --sync WINDOW {} {} sleep 0.05",
            301 + 37 * (step % 7),
            203 + 29 * (step % 5)
        ));
    }
    desktop.xdotool("windowunmap --sync WINDOW sleep 0.2 windowmap --sync WINDOW windowsize --sync WINDOW 320 240 windowfocus --sync WINDOW");
    desktop.xdotool("key space Home Up Up Right Right Left h");
    let (name, screenshot) = desktop.screenshot();
    assert!(name.starts_with("odori-0061"), "{name}");
    assert!(screenshot == desktop.render("--frames 61 --size 320x240"));
    wait_until(|| desktop.grab(320, 240) == screenshot);
    desktop.quit();
}

#[test]
fn a_saved_scene_renders_what_the_window_showed() {
    let desktop = Desktop::open(Folder::new(), "play builtin:dance.vmd --paused --frames 20 --size 900x600");
    let (_, before) = desktop.screenshot();
    desktop.xdotool("mousemove 200 200 sleep 0.3 mousedown 1 sleep 0.3 mousemove 230 210 sleep 0.3 mousemove 280 230 sleep 0.3 mouseup 1 key b");
    // Esc leaves the frame's field, and then the file dialog, without closing the window.
    desktop
        .xdotool("mousemove 160 583 sleep 0.5 click 1 sleep 0.5 key Escape sleep 0.5 key o sleep 1 key Escape sleep 1");
    // "Save scene", and then Enter in the dialog.
    let saved = desktop.hear("wrote ", || _ = desktop.xdotool("mousemove 730 17 sleep 0.5 click 1 sleep 2 key Return"));
    let (_, shown) = desktop.screenshot();
    let Texture { width, height, .. } = shown;
    assert!(width < 700 && height < 560, "the picture should fit beside the panel");
    assert!(differing(&before, &shown, 8) > 0.02);
    assert!(shown == desktop.render(&format!("{saved} --frames 20 --size {width}x{height}")));
    wait_until(|| differing(&desktop.grab(width, height), &shown, 0) == 0.0);
    desktop.quit();
}

#[test]
fn a_scene_file_reloads_and_a_bad_one_leaves_the_scene_as_it_was() {
    let folder = Folder::new();
    folder.write("s.toml", "version = 1\nbackground = '#ff0000'\nmusic.file = 'song.wav'\nlast_frame = 300");
    folder.run("ffmpeg -v error -f lavfi -i anullsrc=d=10 song.wav");
    let desktop = Desktop::open(folder, "s.toml --no-panel --size 64x64");
    let colour = || pixel(&desktop.screenshot().1, 1, 1);
    wait_until(|| !desktop.screenshot().0.starts_with("odori-0000"));
    let error = desktop.hear("error: ", || _ = desktop.folder.write("s.toml", "version = 1\nbackgroud = '#00ff00'"));
    assert!(error.contains("line 2") && colour() == [255, 0, 0, 255]);
    desktop.xdotool("key Up");
    let shorter = "version = 1\nbackground = '#00ff00'\nlast_frame = 5";
    assert_eq!(desktop.hear("opened ", || _ = desktop.folder.write("s.toml", shorter)), "s.toml");
    assert_eq!(colour(), [0, 255, 0, 255]);
    assert!(desktop.screenshot().0.starts_with("odori-0000"), "the playhead was past the new end");
    desktop.quit();
}

#[test]
fn it_presents_under_wayland() {
    let folder = Folder::new();
    folder.run("chmod 700 .");
    let session = format!("env -u DISPLAY XDG_RUNTIME_DIR={} WAYLAND_DISPLAY=test", folder.path("").display());
    let weston = format!(
        "{session} weston --backend=headless-backend.so --use-pixman --socket=test --idle-time=0 --log=weston.log"
    );
    let _weston = Running(folder.command(&weston).stderr(Stdio::null()).spawn().unwrap());
    wait_until(|| folder.path("test").exists());
    let log = std::fs::File::create(folder.path("log")).unwrap();
    let mut player = Running(
        folder
            .command(&format!("{session} WAYLAND_DEBUG=client odori --demo julia --size 160x120 --validate"))
            .stderr(log)
            .spawn()
            .unwrap(),
    );
    wait_until(|| {
        let log = String::from_utf8_lossy(&folder.read("log")).into_owned();
        assert!(
            player.0.try_wait().unwrap().is_none(),
            "{:?}",
            log.lines().filter(|line| !line.starts_with('[')).collect::<Vec<_>>()
        );
        log.matches(".attach(").count() > 30
    });
}
