use odori::model::ModelData;
use serde_json::Value;

use crate::common::*;

/// Two models of one name, a third in a zip, and a broken one.
fn downloads() -> Folder {
    let folder = Folder::new();
    let coloured = |colour| {
        let mut data = ModelData::default();
        add_square(&mut data, [0.0; 3], 3.0, colour);
        pmx::write(&data)
    };
    folder.write("in/a/model.pmx", coloured([1.0, 0.0, 0.0, 1.0]));
    folder.write("in/b/model.pmx", coloured([0.0, 1.0, 0.0, 1.0]));
    folder.write("in/c.zip", zip(&[("model.pmx".into(), coloured([0.0, 0.0, 1.0, 1.0]))]));
    folder.write("in/d/broken.pmx", "PMX and no more");
    folder.write("in/readme.txt", "PMX版のモデルです");
    folder
}

fn report(folder: &Folder, name: &str) -> Vec<Value> {
    let mut lines: Vec<Value> =
        String::from_utf8(folder.read(name)).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    lines.sort_by_key(|line| line["index"].as_u64());
    lines
}

#[test]
fn a_bad_model_is_a_line_and_the_rest_can_be_resumed() {
    let (folder, batch) = (downloads(), "odori batch in --size 32x32 --validate --contact-sheet -o out");
    folder.expect(batch, 1, "1 of the models failed");
    let lines = report(&folder, "out/report.jsonl");
    let output = |line: &Value| format!("out/{}", line["output"].as_str().unwrap());
    let centres = [0, 1, 3].map(|index| pixel(&folder.picture(&output(&lines[index])), 16, 16));
    assert_eq!(centres, [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]]);
    assert!(lines[2]["ok"] == false && lines[2]["error"].as_str().unwrap().contains("broken.pmx: header, at byte 8"));
    assert_eq!(pixel(&folder.picture("out/contact-sheet-1.png"), 192 + 96, 96), [0, 255, 0, 255]);
    assert_eq!(pixel(&folder.picture("out/contact-sheet-1.png"), 2 * 192 + 96, 96), [220, 90, 90, 255]);

    folder.expect(batch, 1, "--resume");
    folder.write("in/d/broken.pmx", pmx::write(&square()));
    folder.write(&output(&lines[0]), "kept");
    std::fs::remove_file(folder.path(&output(&lines[1]))).unwrap();
    folder.run(&format!("{batch} --resume"));
    assert_eq!(
        (report(&folder, "out/report.jsonl").len(), folder.list("out").len(), folder.read(&output(&lines[0]))),
        (4, 6, "kept".into())
    );
}

#[test]
fn shards_of_a_list_give_the_files_of_one_run() {
    let folder = downloads();
    folder.write("in/list.txt", "\u{feff}a\\model.pmx \r\n\r\n# twice\r\n\"a/model.pmx\"\r\nc.zip\r\n");
    let batch = "odori batch in/list.txt --size 32x32 --validate --mode turntable --fps 2 --format png";
    for options in ["-o whole", "--shard 1/2 -o parts", "--shard 2/2 -o parts"] {
        folder.run(&format!("{batch} {options}"));
    }
    assert_eq!(
        [report(&folder, "parts/report-1-of-2.jsonl").len(), report(&folder, "parts/report-2-of-2.jsonl").len()],
        [1, 2]
    );
    for line in report(&folder, "whole/report.jsonl") {
        let frame = |run: &str, number: u32| {
            folder.read(&format!("{run}/{}", line["output"].as_str().unwrap().replace("%05d", &format!("{number:05}"))))
        };
        assert!(
            (0..8).all(|number| frame("whole", number) == frame("parts", number))
                && frame("whole", 0) != frame("whole", 1)
        );
    }
}

#[test]
fn resuming_makes_every_missing_file_and_an_empty_zip_is_a_line() {
    let folder = Folder::new();
    folder.write("m.pmx", pmx::write(&square()));
    folder.write("none.zip", zip(&[("a.txt".into(), "nothing".into())]));
    let batch = "odori batch m.pmx none.zip --all-models --size 16x16 --validate --fps 1 --format png";
    for (mode, picture) in [("thumbnail", ".png"), ("turntable", "/00002.png")] {
        folder.expect(&format!("{batch} --mode {mode} -o {mode}"), 1, "none.zip: there is no model in it");
        let name = format!("{mode}/{}", folder.list(mode)[0].trim_end_matches(".png"));
        let before = folder.read(&format!("{name}{picture}"));
        folder.expect(&format!("{batch} --mode {mode} --data json --resume -o {mode}"), 1, "1 of the models failed");
        assert!(folder.path(&format!("{name}{}", picture.replace("png", "json"))).exists());
        std::fs::remove_file(folder.path(&format!("{name}{picture}"))).unwrap();
        folder.expect(&format!("{batch} --mode {mode} --resume -o {mode}"), 1, "1 of the models failed");
        assert_eq!(
            (folder.read(&format!("{name}{picture}")), report(&folder, &format!("{mode}/report.jsonl")).len()),
            (before, 2)
        );
    }
}
