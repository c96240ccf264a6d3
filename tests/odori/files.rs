//! Models as people download them.

use odori::model::*;
use odori::scene::{Library, add_files, describe};

use crate::common::*;

fn wearing(textures: &[&str]) -> Vec<u8> {
    let mut data = ModelData {
        textures: textures.iter().map(|name| name.to_string()).collect(),
        bones: square().bones,
        ..ModelData::default()
    };
    for index in 0..textures.len() {
        add_square(&mut data, [index as f32, 0.0, 0.0], 0.5, [1.0; 4]);
        data.materials[index].texture = Some(index);
    }
    pmx::write(&data)
}

/// Each material's red, if it found its texture; and the warnings.
fn reds(path: &std::path::Path) -> (Vec<Option<u8>>, Vec<String>) {
    let mut library = Library::default();
    let figure = library.figure(path).unwrap();
    (
        figure.maps.iter().map(|maps| maps.texture.map(|texture| figure.textures[texture].pixels[0])).collect(),
        library.warnings,
    )
}

#[test]
fn a_zip_or_a_folder_finds_textures_as_windows_would() {
    // The second byte of 表 in Shift-JIS is a back-slash.
    let model = wearing(&[
        "テクスチャ\\表情.PNG",
        ".\\テクスチャ/表情.png",
        "..\\共有\\ガラス.png",
        "C:\\Users\\a\\肌.png",
        "テクスチャ",
    ]);
    let files = [
        ("初音ミク/モデル/本体.pmx", model),
        ("初音ミク/モデル/テクスチャ/表情.png", png([1; 4])),
        ("初音ミク/共有/ガラス.png", png([2; 4])),
        ("初音ミク/モデル/\u{3000}肌.png", png([3; 4])),
    ];
    let folder = Folder::new();
    let zipped = |name, encode: &dyn Fn(&str) -> Vec<u8>| {
        folder.write(name, zip(&files.clone().map(|(name, content)| (encode(name), content))))
    };
    let decomposed = |name: &str| name.replace('ガ', "カ\u{3099}");
    files.iter().for_each(|(name, content)| _ = folder.write(&decomposed(name), content));
    let inputs = [
        zipped("sjis.zip", &|name| encoding_rs::SHIFT_JIS.encode(&name.replace('/', "\\")).0.into()),
        zipped("mac.zip", &|name| decomposed(name).into()),
        folder.path("sjis.zip/初音ミク/モデル/本体.pmx"),
        folder.path("初音ミク"),
    ];
    for input in inputs {
        let (reds, warnings) = reds(&input);
        assert_eq!(
            (reds, warnings.len()),
            (vec![Some(1), Some(1), Some(2), Some(3), None], 1),
            "{input:?}: {warnings:?}"
        );
    }
}

#[test]
fn chinese_names_are_told_or_can_be_named() {
    let (folder, gbk) = (Folder::new(), |name: &str| encoding_rs::GBK.encode(name).0.to_vec());
    let files = [
        (gbk("模型文件/这是角色.pmx"), wearing(&["贴图/头发颜色.png", "../眉毛.png"])),
        (gbk("模型文件/贴图/头发颜色.png"), png([7; 4])),
        // These bytes are valid UTF-8 too.
        (gbk("眉毛.png"), png([8; 4])),
    ];
    assert_eq!(reds(&folder.write("a.zip", zip(&files))), (vec![Some(7), Some(8)], vec![]));
    assert_eq!(folder.json("odori inspect a.zip --zip-encoding gbk --json")[0]["path"], "a.zip/模型文件/这是角色.pmx");
    assert_eq!(
        folder.json("odori inspect a.zip --zip-encoding big5 --json")[0]["warnings"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn a_model_reaches_nothing_outside_its_folders_parent() {
    let folder = Folder::new();
    let secret = folder.write("secret.png", png([9; 4]));
    let model = folder.write(
        "pack/model/m.pmx",
        wearing(&[
            "../../secret.png",
            secret.to_str().unwrap(),
            "link.png",
            "out/secret.png",
            "../near.png",
            "bad.png",
        ]),
    );
    folder.write("pack/near.png", png([4; 4]));
    folder.write("pack/model/bad.png", b"no picture");
    std::os::unix::fs::symlink(&secret, folder.path("pack/model/link.png")).unwrap();
    std::os::unix::fs::symlink(folder.path(""), folder.path("pack/model/out")).unwrap();
    let (found, warnings) = reds(&model);
    assert_eq!((found, warnings.len()), (vec![None, None, None, None, Some(4), None], 5));
    assert_eq!(reds(&folder.write("m.zip", zip(&[("m.pmx".into(), wearing(&["../secret.png"]))]))).0, [None]);
}

#[test]
fn a_package_gives_its_likely_model_and_its_dance_camera_and_music() {
    let files = [
        ("prop.pmx", pmx::write(&square())),
        ("a/girl.bin", asset("dancer.pmd")),
        ("d.vmd", asset("dance.vmd")),
        ("c.vmd", asset("camera.vmd")),
        ("s.ogg", b"OggS".into()),
    ];
    let (folder, mut library) = (Folder::new(), Library::default());
    let path = folder.write("p.zip", zip(&files.map(|(name, content)| (name.into(), content))));
    let description = describe(&[&path], None, &mut library).unwrap();
    let chosen = [
        &description.models[0].file,
        &description.models[0].motions[0],
        &description.camera.motions[0],
        &description.music.as_ref().unwrap().file,
    ];
    assert_eq!(
        chosen.map(|file| file.target.clone()),
        ["a/girl.bin", "d.vmd", "c.vmd", "s.ogg"].map(|name| path.join(name))
    );
    assert!(library.warnings[0].ends_with("p.zip/prop.pmx"), "{:?}", library.warnings);
}

#[test]
fn a_new_dance_takes_away_a_demos_camera_but_not_the_users() {
    let (folder, library) = (Folder::new(), &mut Library::default());
    let [dance, camera] = ["dance.vmd", "camera.vmd"].map(|name| folder.write(name, asset(name)));
    let mut description = describe(&[&dance], Some("dancer"), library).unwrap();
    assert_eq!(description.camera.motions, []);
    for file in [&camera, &camera, &dance] {
        description = add_files(description, &[file], library).unwrap();
        assert_eq!(description.camera.motions, [camera.clone().into()]);
    }
}

#[test]
fn inspect_says_why_nothing_moves_and_why_it_is_white() {
    let folder = Folder::new();
    folder.write("m.pmx", wearing(&["gone.png"]));
    let report = folder.json("odori inspect m.pmx builtin:dance.vmd --json");
    assert_eq!(
        (&report[0]["warnings"][0], &report[0]["triangles"]),
        (&"texture \"gone.png\" is missing".into(), &2.into())
    );
    assert!(
        report[1]["bound_bones"] == 1 && report[1]["unbound_bones"].as_array().unwrap().contains(&"左足ＩＫ".into())
    );
    folder.expect("odori pose m.pmx builtin:dance.vmd --frames 0", 0, "only 1 of its");
    folder.write("cut.pmx", &wearing(&["a"])[..60]);
    folder.expect("odori inspect cut.pmx m.pmx", 1, "cut.pmx: vertices, at byte");
}

#[test]
fn names_stay_text() {
    let (folder, name) = (Folder::new(), "a\tb\nc\x1b[2J\u{9b}");
    folder.write(
        "m.pmx",
        pmx::write(&ModelData { name: name.into(), bones: vec![bone(name, None, [1.0, 2.0, 3.0])], ..square() }),
    );
    let rows = String::from_utf8(folder.run("odori pose m.pmx --frames 0.5")).unwrap();
    assert_eq!(
        rows,
        "frame\tkind\tindex\tx\ty\tz\tname\n0.5\tbone\t0\t1.00000\t2.00000\t3.00000\ta\\tb\\nc\\u{1b}[2J\\u{9b}\n"
    );
    for line in ["odori inspect m.pmx --names", "odori inspect m.pmx --json"] {
        assert!(!String::from_utf8(folder.run(line)).unwrap().contains(['\x1b', '\u{9b}']));
    }
}
