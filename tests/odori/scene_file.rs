use std::path::Path;

use odori::Scene;
use odori::glam::Vec3;
use odori::scene::description::DEMOS;
use odori::scene::{Description, Library};

use crate::common::*;

/// Every key of format version 1. This file never changes: all later releases must open it.
const VERSION_1: &str = include_str!("../data/version-1.toml");

fn parse(bytes: impl AsRef<[u8]>) -> Description {
    Description { source: None, ..Description::parse(bytes.as_ref(), Path::new("s.toml")).unwrap() }
}

#[test]
fn version_1_opens_whole() {
    let folder = Folder::new();
    folder.write("sub/song.ogg", "OggS");
    let mut scene = Scene::open(&[folder.write("sub/s.toml", VERSION_1)]).unwrap();
    let snapshot = snapshot_of(&mut scene, 15.0);
    assert_eq!((scene.last_frame(), snapshot.camera.distance, snapshot.camera.fov_degrees), (90, -50.0, 25.0));
    assert_eq!((snapshot.dancers.len(), snapshot.crowds[0].members.len(), snapshot.bursts[0].particles), (2, 3, 50));
    assert_eq!(
        (snapshot.julia.unwrap().steps, snapshot.dancers[0].shatter.unwrap().peak, snapshot.light.direction),
        (20, 1.5, Vec3::new(1.0, -1.0, 0.0))
    );
    let hand = snapshot.dancers[0].world_from_bone(snapshot.dancers[0].figure.model.bone_named("右手首").unwrap());
    assert!(snapshot.dancers[1].world_from_model.translation.abs_diff_eq(hand.translation, 1e-4));
    assert_eq!(snapshot.dancers[0].deformation.morphs.iter().map(|morph| morph.weight).fold(0.0, f32::min), -0.5);
}

#[test]
fn what_is_saved_reads_back_the_same() {
    for text in DEMOS
        .map(|name| String::from_utf8(Folder::new().run(&format!("odori scene {name}"))).unwrap())
        .into_iter()
        .chain([VERSION_1.into()])
    {
        assert_eq!(parse(parse(&text).to_toml(Path::new("s.toml")).unwrap()), parse(&text));
    }
    assert!(parse(VERSION_1).to_toml(Path::new("src/s.toml")).unwrap().contains("\"../song.ogg\""));
}

#[test]
fn a_bom_crlf_or_stray_spaces_change_nothing() {
    let utf16: Vec<u8> = format!("\u{feff}{VERSION_1}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spaced = VERSION_1.replace('\n', " \t\n  ").replace(".pmd\"", ".pmd \"").replace("\"#", "\" #");
    for bytes in [format!("\u{feff}{VERSION_1}").into(), VERSION_1.replace('\n', "\r\n").into(), spaced.into(), utf16] {
        assert_eq!(parse(bytes), parse(VERSION_1));
    }
}

#[test]
fn a_mistake_gives_its_line_and_the_likely_fix() {
    let dancer = "version = 1\n[[model]]\nfile = 'builtin:dancer.pmd'\n";
    let mistakes = [
        ("backgroud = 1".into(), "line 1: the format's version is missing"),
        ("version = 2\nnew = 1".into(), "line 1: this Odori reads only version 1"),
        ("version = 1\n\nbackgroud = '#000000'".into(), "line 3: unknown key `backgroud`; did you mean `background`?"),
        ("version = 1\nbackground = 'red'".into(), "line 2: \"red\" is no colour"),
        ("version = 1\n[julia]\nlook = 'ecko'".into(), "line 3: unknown value `ecko`; did you mean `echo`?"),
        ("version = 1\n[julia]\nc = [1, 2, 3]".into(), "line 3: expected 2 numbers, found 3"),
        ("version = 1\n[[explosion]]\nsparks = nan".into(), "line 3: NaN is out of range: expected 0 to 1"),
        ("version = 1\n[model]\nfile = 'a'".into(), "[[double brackets]]"),
        ("version = 1\n[[model]]\nfile = \"a\\miku.pmx\"".into(), "write a path with /"),
        ("version = 1\n[[model]]\nfile = 'gone.pmx'".into(), "line 3: gone.pmx: No such file"),
        (format!("{dancer}motions = [' ']"), "line 4: this path is empty"),
        (format!("{dancer}scale = {{ 0 = 1, end = 2 }}"), "line 4: `end` is neither `ease` nor a whole frame"),
        (format!("{dancer}morphs.blinc = 1"), "line 4: there is no morph named `blinc`; did you mean `blink`?"),
        (
            format!("{dancer}attach = {{ model = 'dancer', bone = 'head' }}"),
            "line 4: models are attached to each other in a loop",
        ),
    ];
    for (text, expected) in mistakes {
        let loaded = Description::parse(String::as_bytes(&text), Path::new("s.toml"))
            .and_then(|description| Scene::load(description, &mut Library::default()));
        let message = loaded.err().unwrap().to_string();
        assert!(message.starts_with("s.toml: line ") && message.contains(expected), "{message}");
    }
}

#[test]
fn flags_say_what_a_scene_file_does() {
    let folder = Folder::new();
    let model = "[[model]]\nfile = 'builtin:dancer.pmd'\nmorphs.'笑い' = 1\nbones.head.rotation = [0, 0, 30]\nshatter.amount = 0.1";
    folder
        .write("s.toml", format!("version = 1\nbackground = '#102030'\nphysics = false\nshow_bodies = true\n{model}"));
    let flags = "builtin:dancer.pmd --background #102030 --no-physics --show-bodies --morph smile=1 --bone 頭=0,0,30 --shatter 0.1";
    let [file, flags, bare] = ["s.toml", flags, "builtin:dancer.pmd"]
        .map(|scene| folder.run(&format!("odori render {scene} --size 64x64 --validate -o -")));
    assert!(file == flags && file != bare);
}

#[test]
fn removing_a_model_frees_only_what_rode_on_it() {
    let models = ["dancer", "stage"].map(|name| format!("[[model]]\nfile = 'builtin:{name}.pmd'\n")).concat();
    let mut description = parse(format!("version = 1\n{models}[[explosion]]\nattach.bone = 'head'"));
    for (model, is_attached) in [(1, true), (0, false)] {
        description.remove_model(model, &mut Library::default());
        assert_eq!(description.explosions[0].attach.is_some(), is_attached);
    }
}

#[test]
fn dancers_can_stand_apart_on_a_stage_that_stays() {
    let rows =
        Folder::new().run("odori pose builtin:dancer.pmd builtin:stage.pmd builtin:dancer.pmd --apart 12 --frames 0");
    let rows = String::from_utf8(rows).unwrap();
    let roots = rows.lines().filter_map(|row| row.strip_prefix("0\tbone\t0\t")?.split('\t').next()?.parse().ok());
    assert_eq!(roots.collect::<Vec<f32>>(), [-6.0, 0.0, 6.0]);
}
