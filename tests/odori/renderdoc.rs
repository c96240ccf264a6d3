use crate::common::Folder;

#[test]
fn a_capture_of_the_showcase_replays_with_its_passes_and_the_geometry_stage() {
    let folder = Folder::new();
    folder.run("renderdoccmd capture -w -d . -c showcase odori render --capture 352 --size 160x90 --skinning compute -o frame.png");
    let capture = folder.list("").into_iter().find(|name| name.ends_with(".rdc")).expect("no capture was written");
    // Debian's module is built for the system's own Python.
    let replay =
        folder.json(&format!("/usr/bin/python3 {}/scripts/replay_capture.py {capture}", env!("CARGO_MANIFEST_DIR")));
    let passes = &replay["passes"];
    for pass in [
        "skinning/skin",
        "shadow map",
        "stage/scenery",
        "stage/ground shadow",
        "stage/shapes",
        "resolve",
        "julia step",
        "julia backdrop",
        "read back",
    ] {
        assert!(passes[format!("frame/{pass}")].is_array(), "no {pass} in {passes:#}");
    }
    let stages = |pass: &str| passes[pass].as_array().unwrap().clone();
    assert!(
        stages("frame/stage/dancers/shatter").contains(&"shatter.geom".into())
            && stages("frame/stage/explosions").contains(&"explosion.geom".into()),
        "{passes:#}"
    );
    assert!(
        ["Koyori rest vertices", "julia ping", "shadow maps"]
            .iter()
            .all(|name| replay["resources"].as_array().unwrap().contains(&(*name).into()))
    );
    folder.expect("odori render --capture 0 -o other.png", 1, "renderdoccmd");
}
