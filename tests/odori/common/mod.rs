//! Small models, pictures and commands for the tests.

pub mod pmx;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

use odori::glam::{Quat, UVec2, Vec2, Vec3, Vec4};
use odori::model::*;
use odori::scene::{Description, Library};
use odori::skin::Skin;
use odori::snapshot::{Dancer, Figure, Snapshot};
use odori::{Gpu, GpuOptions, Offscreen, RenderSettings, Scene};
use proptest::test_runner::{Config, RngSeed};

/// Fails without a driver, on any validation message, and on a leak.
pub fn with_device<T>(no_geometry_shader: bool, test: impl FnOnce(&Gpu) -> T) -> T {
    let gpu = Gpu::new(&GpuOptions { validate: true, no_geometry_shader, device: None }).unwrap();
    let result = test(&gpu);
    gpu.close().unwrap();
    result
}

pub fn settings(width: u32, height: u32) -> RenderSettings {
    RenderSettings { size: UVec2::new(width, height), ..RenderSettings::default() }
}

pub fn with_offscreen<T>(width: u32, height: u32, test: impl FnOnce(&mut Offscreen) -> T) -> T {
    with_device(false, |gpu| test(&mut Offscreen::new(gpu, settings(width, height)).unwrap()))
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(39), failure_persistence: None, ..Config::default() }
}

pub fn asset(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("assets").join(name)).unwrap()
}

pub fn scene(toml: &str) -> Scene {
    Scene::load(
        Description::parse(format!("version = 1\n{toml}").as_bytes(), Path::new("test.toml")).unwrap(),
        &mut Library::default(),
    )
    .unwrap()
}

pub fn snapshot_of(scene: &mut Scene, frame: f64) -> Snapshot {
    let mut snapshot = Snapshot::default();
    scene.snapshot(frame, 1.0, &mut snapshot);
    snapshot
}

pub fn bone(name: &str, parent: Option<usize>, position: [f32; 3]) -> Bone {
    Bone { name: name.into(), parent, position: position.into(), ..Bone::default() }
}

pub fn morph(name: &str, kind: MorphKind) -> Morph {
    Morph { name: name.into(), english_name: String::new(), kind }
}

pub fn track<T>(name: &str, keys: impl IntoIterator<Item = (u32, T)>) -> Track<T> {
    Track { name: TrackName::whole(name), keys: keys.into_iter().map(|(frame, value)| Key { frame, value }).collect() }
}

pub fn moved(translation: [f32; 3]) -> BoneKey {
    BoneKey::new(translation.into(), Quat::IDENTITY)
}

pub fn turned(rotation: Quat) -> BoneKey {
    BoneKey::new(Vec3::ZERO, rotation)
}

/// Adds a square that faces the default camera, and whose colour is `colour` under any light.
pub fn add_square(model: &mut ModelData, centre: [f32; 3], half: f32, colour: [f32; 4]) {
    let (first, start) = (model.vertices.len() as u32, model.indices.len() as u32);
    model.vertices.extend([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|uv| Vertex {
        position: Vec3::from(centre) + Vec3::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0) * half,
        normal: Vec3::NEG_Z,
        uv,
        ..Vertex::default()
    }));
    model.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    let colours = MaterialColours {
        diffuse: Vec4::W * colour[3],
        ambient: Vec3::from_slice(&colour),
        ..MaterialColours::default()
    };
    model.materials.push(Material { indices: start..start + 6, colours, ..Material::default() });
}

/// One white square in the middle of the default view, on one bone.
pub fn square() -> ModelData {
    let mut model =
        ModelData { name: "四角".into(), bones: vec![bone("センター", None, [0.0; 3])], ..ModelData::default() };
    add_square(&mut model, [0.0, 10.0, 0.0], 6.0, [1.0; 4]);
    model
}

pub fn validated(data: ModelData) -> Model {
    let mut warnings = Vec::new();
    let model = Model::new(data, &mut warnings);
    assert_eq!(warnings, [""; 0]);
    model
}

/// At rest on black, with no shadows.
pub fn still(data: ModelData, textures: &[Texture]) -> Snapshot {
    let model = validated(data);
    let skin = Skin::new(&model);
    let figure = Figure::new(Arc::new(model), skin, |source| {
        if let Toon::Texture(index) = source { textures.get(index).cloned().map(Arc::new) } else { None }
    });
    let self_shadow = SelfShadow { enabled: false, ..SelfShadow::default() };
    Snapshot { dancers: vec![Dancer::new(&Arc::new(figure))], background: Vec4::W, self_shadow, ..Snapshot::default() }
}

pub fn pixel(picture: &Texture, x: u32, y: u32) -> [u8; 4] {
    picture.pixels.as_chunks().0[(y * picture.width + x) as usize]
}

#[track_caller]
pub fn assert_colour(actual: [u8; 4], expected: [f32; 4]) {
    assert!(
        actual.iter().zip(expected).all(|(&a, e)| (f32::from(a) - e * 255.0).abs() <= 2.0),
        "{actual:?} is not {expected:?}"
    );
}

/// The share of pixels in which some channel differs by more than `tolerance`.
pub fn differing(a: &Texture, b: &Texture, tolerance: u8) -> f32 {
    assert_eq!((a.width, a.height), (b.width, b.height));
    let pairs = a.pixels.chunks(4).zip(b.pixels.chunks(4));
    pairs.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > tolerance)).count() as f32
        / (a.width * a.height) as f32
}

/// The share of pixels that are not the colour of the top left one.
pub fn covered(picture: &Texture) -> f32 {
    differing(picture, &Texture { pixels: pixel(picture, 0, 0).repeat(picture.pixels.len() / 4), ..picture.clone() }, 8)
}

/// A temporary folder to run commands in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn picture(&self, name: &str) -> Texture {
        odori::format::texture::decode(&self.read(name)).unwrap()
    }

    /// Sorted, hidden ones too.
    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = self.path(name).read_dir().into_iter().flatten();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().to_string_lossy().into()).collect();
        names.sort();
        names
    }

    /// `line` is split at spaces. The program `odori` is the one under test.
    pub fn command(&self, line: &str) -> Command {
        let mut words =
            line.split_whitespace().map(|word| if word == "odori" { env!("CARGO_BIN_EXE_odori") } else { word });
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(self.0.path());
        command
    }

    /// Returns standard output.
    #[track_caller]
    pub fn run(&self, line: &str) -> Vec<u8> {
        let Output { status, stdout, stderr } =
            self.command(line).output().unwrap_or_else(|error| panic!("{line}: {error}"));
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        stdout
    }

    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_slice(&self.run(line)).unwrap()
    }

    #[track_caller]
    pub fn expect(&self, line: &str, status: i32, message: &str) {
        assert_ends(self.command(line).output().unwrap(), status, message);
    }
}

#[track_caller]
pub fn assert_ends(output: Output, status: i32, message: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && said.contains(message), "{}: {said}", output.status);
}

/// Polls for up to a minute.
#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(50));
    assert!((0..1200).any(|_| is_done() || (pause(), false).1), "it never happened");
}

pub fn png(colour: [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(2, 2, image::Rgba(colour)).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A zip whose names are these very bytes, unmarked, as Windows writes them.
pub fn zip(files: &[(Vec<u8>, Vec<u8>)]) -> Vec<u8> {
    let (mut body, mut directory) = (crate::vmd::Bytes::default(), crate::vmd::Bytes::default());
    for (name, content) in files {
        let step = |crc: u32, _| crc >> 1 ^ if crc & 1 == 1 { 0xedb8_8320 } else { 0 };
        let crc = !content.iter().fold(!0u32, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step));
        let mut shared = crate::vmd::Bytes::default();
        shared
            .put([10u16, 0, 0, 0, 33])
            .put([crc, content.len() as u32, content.len() as u32])
            .put([name.len() as u16, 0]);
        directory.put(*b"PK\x01\x02\x0a\x00").0.extend(&shared.0);
        directory.put([0u16; 5]).put(body.0.len() as u32).0.extend(name);
        body.0.extend([b"PK\x03\x04", &shared.0[..], name, content].concat());
    }
    let (count, sizes) = (files.len() as u16, [directory.0.len() as u32, body.0.len() as u32]);
    directory.put(*b"PK\x05\x06").put([0, 0, count, count]).put(sizes).put(0u16);
    [body.0, directory.0].concat()
}
