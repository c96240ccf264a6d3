//! DirectX text meshes, which MMD calls accessories, lifted to a model with one bone.

use std::collections::HashMap;

use glam::{Mat4, Vec2, Vec3};

use super::text::{Tokens, decode};
use super::texture_names::assign_textures;
use super::{Error, Result};
use crate::model::{Bone, Material, MaterialColours, ModelData, Vertex, limits};

/// MMD shows accessories ten times larger than they are stored.
const SCALE: f32 = 10.0;
const DEEPEST_FRAME: usize = 64;
const MOST_CORNERS: usize = 1024;

pub fn read(bytes: &[u8]) -> Result<ModelData> {
    let text = decode(bytes);
    let mut parser =
        Parser { tokens: Tokens::new(&text), model: ModelData::default(), named_materials: HashMap::new() };
    parser.tokens.expect("xof")?;
    if !parser.tokens.line().contains("txt") {
        return Err(Error::Unsupported("binary and compressed X files are not supported; save it as text, or as PMX"));
    }
    parser.frame(Mat4::from_scale(Vec3::splat(SCALE)), 0)?;
    parser.model.bones.push(Bone { name: "全ての親".into(), ..Bone::default() });
    Ok(parser.model)
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    model: ModelData,
    named_materials: HashMap<&'a str, Material>,
}

/// A face's corners count into the positions and, separately, into the normals.
#[derive(Default)]
struct Mesh {
    positions: Vec<Vec3>,
    faces: Vec<Vec<usize>>,
    normals: Vec<Vec3>,
    normal_faces: Vec<Vec<usize>>,
    uvs: Vec<Vec2>,
    face_materials: Vec<usize>,
    materials: Vec<Material>,
}

impl<'a> Parser<'a> {
    /// Enters the next `Kind name {` of the current block. A bare `{`, which refers to a name, has no kind.
    fn child(&mut self, at_top: bool) -> Result<Option<(&'a str, &'a str)>> {
        let kind = if at_top { self.tokens.next() } else { Some(self.tokens.required("}")?) };
        let (mut name, mut token) = ("", kind);
        while let Some(word) = token.filter(|&word| word != "}") {
            if word == "{" {
                return Ok(kind.map(|kind| (kind, name)));
            }
            name = word;
            token = Some(self.tokens.required("{")?);
        }
        Ok(None)
    }

    fn leave(&mut self) -> Result<()> {
        let mut depth = 1;
        while depth > 0 {
            match self.tokens.required("}")? {
                "{" => depth += 1,
                "}" => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    fn frame(&mut self, model_from_parent: Mat4, depth: usize) -> Result<()> {
        let mut model_from_frame = model_from_parent;
        while let Some((kind, name)) = self.child(depth == 0)? {
            match kind {
                "Frame" if depth == DEEPEST_FRAME => return Err(self.tokens.error("frames are nested too deeply")),
                "Frame" => self.frame(model_from_frame, depth + 1)?,
                "FrameTransformMatrix" => {
                    let numbers: Vec<f32> = (0..16).map(|_| self.tokens.number()).collect::<Result<_>>()?;
                    model_from_frame = model_from_parent * Mat4::from_cols_slice(&numbers);
                    self.leave()?;
                }
                "Mesh" => {
                    let mesh = self.mesh()?;
                    self.append(mesh, model_from_frame)?;
                }
                "Material" => {
                    let material = self.material()?;
                    self.named_materials.insert(name, material);
                    within(&self.tokens, "materials", self.named_materials.len(), limits::MATERIALS)?;
                }
                _ => self.leave()?,
            }
        }
        Ok(())
    }

    fn faces(&mut self, targets: usize) -> Result<Vec<Vec<usize>>> {
        let mut triangles = self.model.indices.len() / 3;
        self.tokens.list(limits::TRIANGLES, |tokens| {
            let corners = tokens.list(MOST_CORNERS, |tokens| tokens.below(targets))?;
            triangles += corners.len().saturating_sub(2);
            within(tokens, "triangles", triangles, limits::TRIANGLES).map(|()| corners)
        })
    }

    fn mesh(&mut self) -> Result<Mesh> {
        let positions = self.tokens.list(limits::VERTICES, Tokens::vector)?;
        let mut mesh = Mesh { faces: self.faces(positions.len())?, positions, ..Mesh::default() };
        while let Some((kind, _)) = self.child(false)? {
            match kind {
                "MeshMaterialList" => {
                    self.material_list(&mut mesh)?;
                    continue;
                }
                "MeshNormals" => {
                    mesh.normals = self.tokens.list(limits::TRIANGLES * 3, Tokens::vector)?;
                    mesh.normal_faces = self.faces(mesh.normals.len())?;
                }
                "MeshTextureCoords" => {
                    mesh.uvs = self
                        .tokens
                        .list(limits::VERTICES, |tokens| Ok(Vec2::new(tokens.number()?, tokens.number()?)))?;
                }
                _ => {}
            }
            self.leave()?;
        }
        Ok(mesh)
    }

    fn material_list(&mut self, mesh: &mut Mesh) -> Result<()> {
        let count = self.tokens.below(limits::MATERIALS + 1)?;
        mesh.face_materials = self.tokens.list(limits::TRIANGLES, |tokens| tokens.below(count.max(1)))?;
        while let Some((kind, _)) = self.child(false)? {
            within(&self.tokens, "materials", mesh.materials.len(), limits::MATERIALS)?;
            if kind == "Material" {
                mesh.materials.push(self.material()?);
                continue;
            }
            if kind == "{" {
                let name = self.tokens.required("a material's name")?;
                let material = self.named_materials.get(name).cloned();
                mesh.materials
                    .push(material.ok_or_else(|| self.tokens.error(format!("no material is named \"{name:.40}\"")))?);
            }
            self.leave()?;
        }
        Ok(())
    }

    fn material(&mut self) -> Result<Material> {
        let tokens = &mut self.tokens;
        let (diffuse, power) = (tokens.vector()?.extend(tokens.number()?), tokens.number()?);
        // MMD dims an accessory's highlight to a tenth.
        let (specular, ambient) = ((tokens.vector()? / 10.0).extend(power), tokens.vector()?);
        let mut material =
            accessory_material(MaterialColours { diffuse, specular, ambient, ..MaterialColours::default() });
        while let Some((kind, _)) = self.child(false)? {
            if kind.eq_ignore_ascii_case("TextureFilename") {
                let field = self.tokens.required("a file name")?.trim_start_matches('"');
                assign_textures(&mut material, field, &mut self.model.textures);
                within(&self.tokens, "textures", self.model.textures.len(), limits::TEXTURES)?;
            }
            self.leave()?;
        }
        Ok(material)
    }

    fn append(&mut self, mut mesh: Mesh, model_from_mesh: Mat4) -> Result<()> {
        if mesh.materials.is_empty() {
            mesh.materials.push(accessory_material(MaterialColours { diffuse: glam::Vec4::ONE, ..Default::default() }));
        }
        let normal_matrix = glam::Mat3::from_mat4(model_from_mesh).inverse().transpose();
        let model = &mut self.model;
        let mut vertex_of = HashMap::new();
        let mut indices_by_material = vec![Vec::new(); mesh.materials.len()];
        for (face, positions) in mesh.faces.iter().enumerate() {
            let mut vertex = |corner: usize| {
                let position = positions[corner];
                let normal = mesh.normal_faces.get(face).and_then(|normals| normals.get(corner));
                *vertex_of.entry((position, normal)).or_insert_with(|| {
                    model.vertices.push(Vertex {
                        position: model_from_mesh.transform_point3(mesh.positions[position]),
                        normal: normal.map_or(Vec3::ZERO, |&normal| normal_matrix * mesh.normals[normal]),
                        uv: mesh.uvs.get(position).copied().unwrap_or_default(),
                        ..Vertex::default()
                    });
                    model.vertices.len() as u32 - 1
                })
            };
            // A list that is shorter than the faces repeats its last entry.
            let material = mesh.face_materials.get(face).or(mesh.face_materials.last()).copied().unwrap_or(0);
            for corner in 2..positions.len() {
                indices_by_material[material.min(mesh.materials.len() - 1)]
                    .extend([0, corner - 1, corner].map(&mut vertex));
            }
            within(&self.tokens, "vertices", model.vertices.len(), limits::VERTICES)?;
        }
        for (material, indices) in mesh.materials.into_iter().zip(indices_by_material) {
            let start = model.indices.len() as u32;
            model.indices.extend(indices);
            model.materials.push(Material { indices: start..model.indices.len() as u32, ..material });
        }
        within(&self.tokens, "materials", model.materials.len(), limits::MATERIALS)
    }
}

/// X stores no totals, so each list is checked as it grows.
fn within(tokens: &Tokens, what: &str, count: usize, limit: usize) -> Result<()> {
    if count > limit { Err(tokens.error(format!("more than the limit of {limit} {what}"))) } else { Ok(()) }
}

fn accessory_material(colours: MaterialColours) -> Material {
    let two_sided = colours.diffuse.w < 1.0;
    Material {
        colours,
        two_sided,
        is_accessory: true,
        casts_shadow: true,
        receives_shadow: true,
        ..Material::default()
    }
}
