use odori::format::{self, Error, read_model, read_motion, texture};
use odori::glam::{Quat, Vec3};
use odori::model::*;
use proptest::prelude::*;

use crate::common::pmx::{self, Style, sampler};
use crate::common::*;
use crate::vmd;

const POSE: &str = "Vocaloid Pose Data file\n\nmy model.osm; // parent\n1;\n\nBone0{センター\n 1.0,2.0,3.0; // move\n 0,0.6,0,0.8;\n}\n\nMorph0{あ\n 0.5;\n}\n";
const ACCESSORY: &str = "xof 0302txt 0064\ntemplate Vector { <3D82AB5E> FLOAT x; }\nMaterial Red { 1;0;0;1;; 5; 0;0;0;; 0.2;0;0;; TextureFilename { \"a b.png*c.spa\"; } }
Frame Top { FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,1,0,1;; } Mesh { 4; 0;1;0;, 1;1;0;, 1;0;0;, 0;0;0;; 1; 4;0,1,2,3;; MeshMaterialList { 1; 1; 0;; { Red } } } }";

fn shift_jis(text: &str) -> Vec<u8> {
    encoding_rs::SHIFT_JIS.encode(text).0.into()
}

#[test]
fn pmx_reads_back_in_each_encoding_and_index_width() {
    let expected = format!("{:?}", validated(sampler()));
    // The model has 196 vertices, so one-byte indices have their top bit set.
    for (utf8, widths) in [(true, [1, 1]), (false, [2, 4]), (true, [4, 2])] {
        let mut bytes = Style { utf8, widths }.write(&sampler());
        bytes[3] = b'!';
        let parsed = read_model(&bytes).unwrap();
        assert_eq!((format!("{:?}", parsed.content), parsed.warnings), (expected.clone(), vec![]));
    }
}

#[test]
fn a_file_cut_within_its_joints_keeps_the_whole_ones() {
    let bytes = pmx::write(&sampler());
    let parsed = read_model(&bytes[..bytes.len() - 3]).unwrap();
    assert_eq!(parsed.content.joints.len(), 1);
    assert!(parsed.warnings[0].contains("kept 1 of 2 joints"), "{:?}", parsed.warnings);
}

#[test]
fn an_error_gives_the_section_and_the_offset() {
    let mut bytes = asset("dancer.pmd");
    bytes[283..287].copy_from_slice(&2_000_000u32.to_le_bytes());
    assert!(matches!(read_model(&bytes), Err(Error::Binary { section: "vertices", offset: 287, .. })));
    bytes[283..287].copy_from_slice(&u32::MAX.to_le_bytes());
    assert!(read_model(&bytes).unwrap_err().to_string().contains("limit of 2500000"));
}

#[test]
fn pmd_is_lifted_to_the_shape_of_pmx_and_may_end_early() {
    let bytes = asset("dancer.pmd");
    let model = read_model(&bytes).unwrap().content;
    assert!(model.bones.len() >= 300 && odori::skin::Skin::new(&model).palette_size() > 256);
    let knee = model.iks[0].links[0];
    assert_eq!((knee.bone, knee.limits.unwrap()[1].x), (model.bone_named("左ひざ").unwrap(), -0.5f32.to_radians()));
    assert_eq!(model.bones[model.bone_named("左目").unwrap()].append.unwrap().ratio, 0.18);
    assert!(model.bodies[0].position.abs_diff_eq(Vec3::Y * 18.2, 1e-5));

    let mut data = square();
    data.textures = vec!["a.bmp*b.spa".into()];
    data.materials[0].texture = Some(0);
    let bytes = crate::pmd::write(&data);
    // Without physics and the toon table, and then without the English names too.
    for tail in [8, 1008, 1008 + 347] {
        let model = read_model(&bytes[..bytes.len() - tail]).unwrap().content;
        assert_eq!(
            (&model.textures[..2], model.materials[0].sphere),
            (&["a.bmp".to_owned(), "b.spa".into()][..], Some((1, SphereMode::Add)))
        );
    }
}

#[test]
fn damage_is_mended_with_a_warning_for_each_kind() {
    let mut data = sampler();
    (data.bones[0].parent, data.iks[0].effector, data.indices[0]) = (Some(2), 99, 9999);
    (data.vertices[5].position.x, data.vertices[6].bones[0], data.vertices[7].normal) = (f32::NAN, 77, Vec3::ZERO);
    data.morphs[1].kind = MorphKind::Group(vec![(2, 1.0), (50, 1.0)]);
    data.bodies[1].solid = Solid::Sphere { radius: 0.0 };
    let mut warnings = Vec::new();
    let model = Model::new(data, &mut warnings);
    assert_eq!(warnings.len(), 8, "{warnings:#?}");
    assert!(model.lineage(2).count() <= 3 && model.iks.is_empty());
    assert_eq!(
        (model.vertices[5].position.x, model.vertices[6].weights[0], model.vertices[7].normal),
        (0.0, 1.0, Vec3::NEG_Z)
    );
}

#[test]
fn vmd_keys_are_sorted_and_the_last_of_a_frame_wins() {
    let curves = [1, 2, 3, 4].map(|i| Curve { x1: i, y1: 10 + i, x2: 20 + i, y2: 30 + i });
    let last = BoneKey { curves, physics: false, ..moved([3.0, 0.0, 0.0]) };
    let motion = Motion {
        bones: vec![track("頭", [(9, moved([1.0; 3])), (2, moved([2.0; 3])), (9, last)])],
        ..Motion::default()
    };
    let mut bytes = vmd::write(&motion);
    // Junk after the name's end.
    bytes[54 + 3..54 + 15].fill(0xfd);
    let parsed = read_motion(&bytes).unwrap();
    assert_eq!(parsed.content.bones[0].keys, track("", [(2, moved([2.0; 3])), (9, last)]).keys);
    assert_eq!((parsed.content.bones.len(), parsed.counts[0]), (1, ("bone_keys", 3)));
}

#[test]
fn a_vmd_may_end_at_any_section_or_in_junk() {
    let bytes = vmd::write(&Motion { bones: vec![track("頭", [(1, moved([1.0; 3]))])], ..Motion::default() });
    for sections in 0..=5 {
        assert_eq!(read_motion(&bytes[..bytes.len() - 4 * sections]).unwrap().warnings, [""; 0]);
    }
    let parsed = read_motion(&[&bytes[..bytes.len() - 8], &[0xc2; 9]].concat()).unwrap();
    assert!(parsed.content.bones.len() == 1 && parsed.warnings[0].contains("(self shadow keys"));
    let endless = Motion { bones: vec![track("頭", [(u32::MAX, moved([0.0; 3]))])], ..Motion::default() };
    assert!(read_motion(&vmd::write(&endless)).unwrap_err().to_string().contains("past the limit"));
}

#[test]
fn a_key_that_is_not_finite_costs_only_itself() {
    let bad_turn = BoneKey { rotation: Quat::NAN, ..moved([0.0; 3]) };
    let motion = Motion {
        bones: vec![track(
            "頭",
            [(0, moved([1.0; 3])), (1, moved([f32::NAN; 3])), (2, bad_turn), (3, moved([2.0; 3]))],
        )],
        morphs: vec![track("あ", [(0, f32::INFINITY), (1, 0.5)])],
        visibility: track("", [(4, false)]).keys,
        ..Motion::default()
    };
    let format::Parsed { content, warnings, .. } = read_motion(&vmd::write(&motion)).unwrap();
    assert_eq!(content.bones[0].keys, track("", [(0, moved([1.0; 3])), (3, moved([2.0; 3]))]).keys);
    assert_eq!((&content.morphs[0].keys, content.visibility), (&track("", [(1, 0.5)]).keys, motion.visibility));
    assert!(warnings.len() == 1 && warnings[0].ends_with("were dropped (3)"), "{warnings:?}");
}

#[test]
fn a_pose_reads_the_same_however_it_was_saved() {
    let clean = read_motion(&shift_jis(POSE)).unwrap().content;
    assert_eq!(
        clean.bones,
        [track("センター", [(0, BoneKey::new(Vec3::new(1.0, 2.0, 3.0), Quat::from_xyzw(0.0, 0.6, 0.0, 0.8)))])]
    );
    assert_eq!(clean.morphs, [track("あ", [(0, 0.5)])]);
    let utf16: Vec<u8> = format!("\u{feff}{POSE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spaced = POSE.replace('\n', " \t\n  ").replace(',', " , ").replace('{', " {\u{3000}");
    for bytes in [
        shift_jis(&POSE.replace('\n', "\r\n")),
        shift_jis(&format!("\n {spaced}")),
        format!("\u{feff}{POSE}").into(),
        utf16,
    ] {
        assert_eq!(read_motion(&bytes).unwrap().content, clean);
    }
    assert!(read_motion(POSE.as_bytes()).unwrap_err().to_string().contains("save it as Shift-JIS"));
    assert_eq!(
        read_motion(&shift_jis(&POSE.replace("2.0", "two"))).unwrap_err().to_string(),
        "line 7: expected a number, found \"two\""
    );
}

#[test]
fn an_accessory_is_ten_times_larger() {
    let model = read_model(ACCESSORY.as_bytes()).unwrap().content;
    assert_eq!(
        (model.indices.len(), model.vertices[1].position, model.vertices[1].normal),
        (6, Vec3::new(10.0, 20.0, 0.0), Vec3::NEG_Z)
    );
    assert_eq!((model.textures[0].as_str(), model.materials[0].colours.ambient.x), ("a b.png", 0.2));
    assert!(read_model(b"xof 0303bin 0032").unwrap_err().to_string().contains("binary"));
    // It is refused on the way, before the missing end is noticed.
    let endless = ACCESSORY.replace("{ Red } } } }", &"{ Red }".repeat(5000));
    assert!(read_model(endless.as_bytes()).unwrap_err().to_string().contains("limit of 4096 materials"));
}

/// One column of two pixels: blue below and red above.
fn pictures(alphas: [u8; 2]) -> [Vec<u8>; 2] {
    let (mut bmp, pixels) = (vmd::Bytes::default(), [255, 0, 0, alphas[1], 0, 0, 255, alphas[0]]);
    bmp.put(*b"BM").put([62u32, 0, 54, 40, 1, 2, 0x20_0001, 0, 8, 0, 0, 0, 0]).put(pixels);
    [bmp.0, [&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0, 32, 8][..], &pixels].concat()]
}

fn dds() -> Vec<u8> {
    let mut dds = vmd::Bytes::default();
    dds.put(*b"DDS ")
        .put([124u32, 0x8_1007, 4, 4, 8, 0, 1])
        .put([0u32; 11])
        .put([32u32, 4])
        .put(*b"DXT1")
        .put([0u32, 0, 0, 0, 0, 0x1000, 0, 0, 0, 0]);
    dds.put([0xf800u16, 0, 0, 0]);
    dds.0
}

#[test]
fn textures_keep_their_alpha_and_their_way_up() {
    for bytes in pictures([10, 200]) {
        assert_eq!(texture::decode(&bytes).unwrap().pixels, [255, 0, 0, 10, 0, 0, 255, 200]);
    }
    assert!(texture::decode(&pictures([0, 0])[0]).unwrap().is_opaque());
    assert_eq!(texture::decode(&dds()).unwrap().pixels, [255, 0, 0, 255].repeat(16));
    let mut huge = pictures([0, 0])[1].clone();
    huge[12..16].copy_from_slice(&[0, 0x3f, 0, 0x3f]);
    assert!(texture::decode(&huge).unwrap_err().contains("too short"));
    assert!(texture::decode_if(&dds(), |bytes| bytes != 64).is_err());
    assert_eq!(
        texture::stock_toon_named("tex\\TOON03.bmp").map(|index| texture::stock_toon(index).shade_colour()),
        Some(Vec3::splat(0.6))
    );
}

/// Reads `bytes` as whatever they claim to be, and poses and skins what comes of it.
pub fn exercise(bytes: &[u8]) -> bool {
    if let Ok(parsed) = read_model(bytes) {
        let figure = odori::snapshot::Figure::untextured(parsed.content);
        let (animator, _) = odori::scene::Animator::new(&figure.model, &[]);
        let (mut pose, mut deformation) = (odori::animation::Pose::rest(&figure.model), Default::default());
        animator.pose(0.0, odori::scene::Simulation::new(&figure.model, 0).as_mut(), &mut pose);
        figure.skin.deform(&pose.model_from_bone, &vec![1.0; pose.morph_weights.len()], &mut deformation);
        return figure.skinned(&deformation).len() == figure.model.vertices.len();
    }
    read_motion(bytes).is_ok() || format::Format::of(bytes).is_none() && texture::decode(bytes).is_ok()
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn no_damage_makes_a_reader_panic(which in 0..9usize, changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..4), cut in any::<Option<prop::sample::Index>>()) {
        let mut bytes = match which {
            0 => pmx::write(&sampler()),
            1 => pmx::write(&crate::physics::pendulum()),
            2 => crate::pmd::write(&crate::physics::pendulum()),
            3 => asset("camera.vmd"),
            4 => shift_jis(POSE),
            5 => ACCESSORY.into(),
            6 => dds(),
            _ => pictures([1, 2])[which - 7].clone(),
        };
        let is_whole = changes.is_empty() && cut.is_none();
        changes.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        prop_assert!(exercise(&bytes) || !is_whole);
    }
}
