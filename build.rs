//! Compiles every shader in `shaders/` to SPIR-V, and lists the files in `assets/` for embedding.
//!
//! `shaders/mesh.vert` becomes the constant `MESH_VERT`. A line `#pragma variants(A, B)` compiles the file once with
//! each name defined, as `MESH_VERT_A` and `MESH_VERT_B`.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() {
    if let Err(error) = env::var("OUT_DIR").map_err(Into::into).and_then(|out| build(Path::new(&out))) {
        // Display, not Debug, so that the compiler's "file:line: error" lines stay readable.
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn build(out: &Path) -> Result<()> {
    let mut assets = String::from("&[\n");
    for (name, path) in files("assets")? {
        writeln!(assets, "({name:?}, include_bytes!({:?})),", std::path::absolute(path)?)?;
    }
    fs::write(out.join("assets.rs"), assets + "]")?;

    let compiler = Compiler::new()?;
    let (mut constants, mut all) = (String::new(), Vec::new());
    for (name, path) in files("shaders")? {
        let (kind, stage) = match name.rsplit('.').next() {
            Some("vert") => (ShaderKind::Vertex, "VERTEX"),
            Some("geom") => (ShaderKind::Geometry, "GEOMETRY"),
            Some("frag") => (ShaderKind::Fragment, "FRAGMENT"),
            Some("comp") => (ShaderKind::Compute, "COMPUTE"),
            _ => return Err(format!("{}: not a .vert, .geom, .frag or .comp file", path.display()).into()),
        };
        let source = fs::read_to_string(&path)?;
        let variants = source.lines().find_map(|line| line.strip_prefix("#pragma variants(")?.strip_suffix(')'));
        for variant in variants.unwrap_or("").split(',').map(str::trim) {
            let binary = compiler.compile_into_spirv(
                &source,
                kind,
                &path.to_string_lossy(),
                "main",
                Some(&options(variant)?),
            )?;
            binary.get_warning_messages().lines().for_each(|warning| println!("cargo::warning={warning}"));
            let label = format!("{name} {variant}").trim().to_owned();
            let constant = label.replace(['.', ' '], "_").to_uppercase();
            writeln!(
                constants,
                "pub static {constant}: Shader = Shader {{ name: {label:?}, stage: Stage::{stage}, words: &{:?} }};",
                binary.as_binary()
            )?;
            all.push(format!("&{constant}"));
        }
    }
    writeln!(constants, "#[cfg(test)] pub static ALL: &[&Shader] = &[{}];", all.join(", "))?;
    Ok(fs::write(out.join("shaders.rs"), constants)?)
}

/// No optimisation: drivers do their own, and the names that it would strip are what RenderDoc shows.
fn options(variant: &str) -> Result<CompileOptions<'static>> {
    let mut options = CompileOptions::new()?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    if env::var("DEBUG").is_ok_and(|debug| debug != "false") {
        options.set_generate_debug_info();
    }
    if !variant.is_empty() {
        options.add_macro_definition(variant, None);
    }
    options.set_include_callback(|name, _, _, _| {
        let resolved_name = format!("shaders/include/{name}");
        let content = fs::read_to_string(&resolved_name).map_err(|error| format!("{resolved_name}: {error}"))?;
        Ok(ResolvedInclude { resolved_name, content })
    });
    Ok(options)
}

/// The files directly in `folder`, sorted. Any change below it runs this script again.
fn files(folder: &str) -> Result<Vec<(String, PathBuf)>> {
    println!("cargo::rerun-if-changed={folder}");
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // Editors and file managers leave hidden and backup files about.
        if entry.path().is_file() && !name.starts_with('.') && !name.ends_with('~') {
            files.push((name, entry.path()));
        }
    }
    files.sort();
    Ok(files)
}
