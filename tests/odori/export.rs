//! `odori render`, as a user or a script runs it.

use std::process::Stdio;

use odori::model::*;

use crate::common::*;

const SMALL: &str = "--size 64x48 --validate";

/// Squares of strong colours that drift for 20 frames, and a camera-free scene for them.
fn stage() -> Folder {
    let (folder, mut data) = (Folder::new(), ModelData { bones: square().bones, ..ModelData::default() });
    for (x, colour) in [(-8.0, [1.0, 0.1, 0.1, 1.0]), (0.0, [0.1, 0.8, 0.3, 1.0]), (8.0, [0.2, 0.3, 1.0, 0.5])] {
        add_square(&mut data, [x, 10.0, 0.0], 4.0, colour);
    }
    folder.write("m.pmx", pmx::write(&data));
    folder.write(
        "d.vmd",
        crate::vmd::write(&Motion {
            bones: vec![track("センター", [(0, moved([0.0; 3])), (20, moved([0.0, 3.0, 0.0]))])],
            ..Motion::default()
        }),
    );
    folder
}

fn decoded(folder: &Folder, input: &str) -> Vec<Texture> {
    let bytes = folder.run(&format!("ffmpeg -v error {input} -fps_mode passthrough -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgba -"));
    bytes.chunks(64 * 48 * 4).map(|pixels| Texture { width: 64, height: 48, pixels: pixels.into() }).collect()
}

#[test]
fn a_video_has_exactly_the_timelines_frames_in_the_pngs_colours() {
    let folder = stage();
    let cases = [
        ("a.mp4", "#304050", ""),
        ("a.webm", "#304050", ""),
        ("a.mov", "#304050", ""),
        ("a.gif", "#304050", ""),
        ("b.mov", "transparent", ""),
        ("b.webm", "transparent", "-c:v libvpx-vp9"),
    ];
    for (name, background, decoder) in cases {
        folder.run(&format!("odori render m.pmx d.vmd {SMALL} --background {background} -o {name}"));
        folder.run(&format!(
            "odori render m.pmx d.vmd {SMALL} --background {background} --frames 20 --overwrite -o last.png"
        ));
        let (frames, last) = (decoded(&folder, &format!("{decoder} -i {name}")), folder.picture("last.png"));
        assert_eq!(frames.len(), 21, "{name}");
        for (x, y) in [(13, 21), (32, 21), (51, 21)] {
            let (actual, expected) = (pixel(&frames[20], x, y), pixel(&last, x, y));
            assert!(
                actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 4),
                "{name}: {actual:?} is not {expected:?}"
            );
        }
    }
    folder.run(&format!("odori render m.pmx d.vmd {SMALL} --fps 60 --frames 0..10 --output=-odd:name.mp4"));
    assert_eq!(decoded(&folder, "-i file:-odd:name.mp4").len(), 20);
    folder.expect(&format!("odori render m.pmx {SMALL} -o still.mp4"), 0, "nothing moves");
}

#[test]
fn music_is_in_step_with_a_range_and_an_offset() {
    let folder = stage();
    for (format, options, onset) in [
        ("wav", "", 0.5),
        ("flac", "--frames 9..30", 0.2),
        ("ogg", "--music-offset -0.3", 0.2),
        ("mp3", "--frames 3..40 --music-offset 0.25", 0.65),
    ] {
        folder.run(&format!("ffmpeg -v error -f lavfi -i sine=d=0.3,adelay=500 song.{format}"));
        folder.run(&format!("odori render m.pmx d.vmd song.{format} {SMALL} {options} --overwrite -o v.mp4"));
        let samples = folder.run("ffmpeg -v error -i v.mp4 -ac 1 -ar 8000 -f s8 -");
        let heard = samples.iter().position(|&sample| (sample as i8).unsigned_abs() > 8).unwrap() as f32 / 8000.0;
        assert!((heard - onset).abs() < 0.01, "{format}: {heard}");
    }
}

#[test]
fn a_damaged_spot_in_the_music_does_not_cost_the_video() {
    let folder = stage();
    folder.run("ffmpeg -v error -f lavfi -i sine=d=1 song.mp3");
    let mut song = folder.read("song.mp3");
    song[1500..3000].iter_mut().zip(0..).for_each(|(byte, index)| *byte = (random(1, index) * 256.0) as u8);
    folder.write("song.mp3", song);
    folder.expect(&format!("odori render m.pmx d.vmd song.mp3 {SMALL} -o v.mp4"), 0, "warning: ffmpeg");
    assert_eq!(decoded(&folder, "-i v.mp4").len(), 21);
}

#[test]
fn nothing_is_overwritten_unasked_and_shards_and_resumes_add_up_to_one_run() {
    let (folder, dance) = (Folder::new(), format!("odori render --demo dancer {SMALL} --frames 40..47"));
    folder.run(&format!("{dance} -o whole/%03d.png"));
    assert_eq!(folder.list("whole"), (40..47).map(|frame| format!("{frame:03}.png")).collect::<Vec<_>>());
    folder.expect(&format!("{dance} -o whole/%03d.png"), 1, "--overwrite");
    folder.run(&format!("{dance} --shard 3/3 -o parts/%03d.png"));
    folder.run(&format!("{dance} --shard 1/3 -o parts/%03d.png"));
    folder.expect("odori render --demo dancer --size 32x32 --frames 40..47 --resume -o parts/%03d.png", 1, "64x48");
    folder.write("parts/040.png", "kept");
    folder.run(&format!("{dance} --resume -o parts/%03d.png"));
    assert_eq!(folder.read("parts/040.png"), b"kept");
    assert!(
        (41..47)
            .all(|frame| folder.read(&format!("whole/0{frame}.png")) == folder.read(&format!("parts/0{frame}.png")))
    );
    assert_eq!(folder.run(&format!("{dance} -o -"))[6 * 64 * 48 * 4..], folder.picture("whole/046.png").pixels);
}

#[test]
fn wrong_usage_is_status_2_and_writes_nothing() {
    let folder = stage();
    let cases = [
        ("-o x.avi", "cannot tell"),
        ("--frames 0..5 -o x.png", "%04d"),
        ("--frames 5..5 -o x.mp4", "no frames"),
        ("--size 63x48 -o x.mp4", "64x48"),
        ("--size 99999x1 -o x.png", "16384"),
        ("--background transparent -o x.mp4", "webm"),
        ("--morph blink=1 -o x.png", "no morph named"),
        ("--fps 60 -o x.gif", "50 frames"),
        ("--crowd 4 --shatter 1 -o x.png", "cannot be used with"),
        ("--crowd 4 --data depth -o x.png", "crowd"),
        ("--attach head -o x.png", "two models"),
        ("--shard 3/2 -o x.png", "K/N"),
    ];
    cases
        .into_iter()
        .for_each(|(options, message)| folder.expect(&format!("odori render m.pmx {options}"), 2, message));
    folder.expect("odori render m.pmx --gpu nonesuch -o x.png", 1, "no GPU matches");
    folder.expect("env VK_ICD_FILENAMES=none VK_DRIVER_FILES=none odori devices", 1, "NVIDIA_DRIVER_CAPABILITIES");
    folder.expect("env VK_LAYER_PATH=. odori render m.pmx --validate -o x.png", 1, "validation layer is missing");
    folder.expect("env -u DISPLAY -u WAYLAND_DISPLAY odori m.pmx", 1, "odori render");
    assert_eq!(folder.list(""), ["d.vmd", "m.pmx"]);
}

#[test]
fn a_missing_or_dying_ffmpeg_or_a_full_disk_harms_no_file() {
    let (folder, render) = (stage(), format!("odori render m.pmx d.vmd {SMALL} --overwrite -o"));
    folder.write("v.mp4", "precious");
    folder.expect(&format!("env PATH=bin {render} v.mp4"), 1, "needs ffmpeg");
    folder.write("bin/ffmpeg", "#!/bin/sh\necho 'No space left on device' >&2\nexit 1\n");
    folder.run("chmod +x bin/ffmpeg");
    folder.expect(&format!("env PATH=bin {render} v.mp4"), 1, "No space left");
    assert_ends(
        folder.command(&format!("{render} v.mp4")).args(["--encoder", "-c:v nonesuch"]).output().unwrap(),
        1,
        "nonesuch",
    );
    assert_ends(
        folder.command(&format!("{render} -")).stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap(),
        1,
        "No space left",
    );
    assert_eq!((folder.read("v.mp4"), folder.list("").len()), ("precious".into(), 4));
}

#[test]
fn a_lost_device_ends_the_run_and_keeps_the_finished_frames() {
    let folder = stage();
    let loader = String::from_utf8(folder.run("cc -print-file-name=libvulkan.so.1")).unwrap();
    folder.write("loader.rs", include_str!("../data/losing_loader.rs"));
    folder.run(&format!("env LOADER={loader} rustc --edition 2024 --crate-type cdylib loader.rs -o libvulkan.so.1"));
    folder.write("v/v.mp4", "precious");
    folder.write("list.txt", "m.pmx\n".repeat(30));
    for (command, message) in [
        ("render m.pmx d.vmd -o f/%02d.png", "10 finished frames were kept"),
        ("render m.pmx d.vmd --overwrite -o v/v.mp4", "the GPU was lost while submitting"),
        ("batch list.txt -o b", "the GPU was lost"),
    ] {
        folder.expect(&format!("env LD_LIBRARY_PATH=. odori {command} {SMALL}"), 1, message);
    }
    assert_eq!((folder.list("f").len(), folder.list("v").len(), folder.read("v/v.mp4")), (10, 1, "precious".into()));
    assert!(!String::from_utf8(folder.read("b/report.jsonl")).unwrap().contains("false"), "no model is to blame");
    folder.run(&format!("odori render m.pmx d.vmd {SMALL} --resume -o f/%02d.png"));
    assert_eq!(folder.list("f").len(), 21);
}

#[test]
fn ctrl_c_keeps_whole_frames_only_and_a_closed_pipe_is_quiet() {
    let (folder, render) = (stage(), format!("odori render m.pmx d.vmd {SMALL} --frames 0..400000 -o"));
    for (output, place) in [("f/%06d.png", "f"), ("v/v.mp4", "v")] {
        let child = folder.command(&format!("{render} {output}")).stderr(Stdio::piped()).spawn().unwrap();
        wait_until(|| folder.list(place).len() > if place == "f" { 5 } else { 0 });
        folder.run(&format!("kill -INT {}", child.id()));
        assert_ends(child.wait_with_output().unwrap(), 1, "interrupted");
    }
    assert!(
        folder.list("v").is_empty()
            && folder.list("f").iter().all(|name| folder.picture(&format!("f/{name}")).width == 64)
    );

    let raw = format!("odori render m.pmx d.vmd {SMALL} --frames 0..1000 --gpu 0 -o -");
    let mut child = folder.command(&raw).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn projected_bones_land_on_their_own_pixels() {
    let (folder, mut data) = (Folder::new(), ModelData::default());
    for (index, at) in [[-5.0, 12.0, 0.0], [4.0, 7.0, 3.0], [4.0, 7.0, 9.0]].into_iter().enumerate() {
        data.bones.push(bone("", None, at));
        add_square(&mut data, at, if index == 1 { 2.0 } else { 0.4 }, [1.0; 4]);
    }
    folder.write("m.pmx", pmx::write(&data));
    folder.run(
        "odori render m.pmx --size 160x120 --validate --data depth,normal,model,material,json --trace t.json -o p.png",
    );
    let (report, depth): (serde_json::Value, _) =
        (serde_json::from_slice(&folder.read("p.json")).unwrap(), folder.read("p.depth.npy"));
    let materials = image::load_from_memory(&folder.read("p.material.png")).unwrap().into_luma16();
    for (bone, (material, visible)) in
        report["models"][0]["bones"].as_array().unwrap().iter().zip([(1, true), (2, true), (2, false)])
    {
        let [x, y] = [0, 1].map(|axis| bone["pixel"][axis].as_f64().unwrap() as u32);
        let stored = f32::from_le_bytes(*depth[128 + 4 * (y * 160 + x) as usize..].first_chunk().unwrap());
        assert_eq!((materials[(x, y)].0[0], bone["visible"] == true), (material, visible));
        assert_eq!((f64::from(stored) - bone["depth"].as_f64().unwrap()).abs() < 1e-3, visible);
    }
    assert!(String::from_utf8(folder.read("t.json")).unwrap().contains("\"name\":\"resolve\""));
}
