//! Flat and solid shapes: on the stage, or over it to show rigid bodies and bones.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use super::cache::{Cache, Identity};
use super::frame::rows;
use super::shaders;
use super::targets::StageFormats;
use crate::gpu::{
    Barrier, Binding, Blend, Buffer, Commands, Cull, Depth, Format, GraphicsDesc, Pipeline, Result, Slice, Use,
    VertexLayout,
};
use crate::shapes::{Mesh, ShapeVertex};
use crate::snapshot::ShapeInstance;

const VERTICES: VertexLayout = VertexLayout {
    stride: size_of::<ShapeVertex>() as u32,
    attributes: &[(Format::R32G32B32_SFLOAT, 0), (Format::R32G32B32_SFLOAT, 12), (Format::R32G32_SFLOAT, 24)],
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ShapeDraw {
    pub world_from_shape: [Vec4; 3],
    pub colour: Vec4,
}

pub struct ShapePass {
    formats: StageFormats,
    pipelines: Cache<Depth, Pipeline>,
    /// Vertices and indices.
    meshes: Cache<Identity<Mesh>, [Buffer; 2]>,
}

impl ShapePass {
    pub fn new(formats: StageFormats) -> Self {
        Self { formats, pipelines: Cache::default(), meshes: Cache::default() }
    }

    pub fn prepare(&mut self, commands: &mut Commands, shapes: &[ShapeInstance]) -> Result<()> {
        self.meshes.sweep();
        for ShapeInstance { mesh, .. } in shapes {
            self.meshes.get_or_make(Identity::of(mesh), || {
                let buffers = [
                    commands.create_buffer("shape vertices", &mesh.vertices)?,
                    commands.create_buffer("shape indices", &mesh.indices)?,
                ];
                commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::VertexRead)]);
                Ok(buffers)
            })?;
        }
        Ok(())
    }

    pub fn draw(&mut self, commands: &mut Commands, frame: Slice, shapes: &[ShapeInstance]) -> Result<()> {
        if shapes.is_empty() {
            return Ok(());
        }
        commands.pass(c"shapes", |commands| {
            // A flat shape shows from behind too, but glass would blend twice.
            for (is_overlay, depth, cull) in
                [(false, Depth::TestAndWrite, Cull::NONE), (true, Depth::Ignore, Cull::BACK)]
            {
                commands.use_pipeline(self.pipelines.get_or_make(depth, || {
                    let (shaders, bindings) = (&[&shaders::SHAPE_VERT, &shaders::SHAPE_FRAG], &[Binding::Uniform]);
                    let desc = GraphicsDesc {
                        shaders,
                        bindings,
                        vertex_buffers: &[VERTICES],
                        blend: Blend::Over,
                        depth,
                        ..self.formats.desc()
                    };
                    Pipeline::graphics(commands.gpu(), &desc)
                })?);
                commands.set_cull(cull);
                commands.bind(0, &[frame.into()]);
                for shape in shapes.iter().filter(|shape| shape.is_overlay == is_overlay) {
                    let Some([vertices, indices]) = self.meshes.get(&shape.mesh) else { continue };
                    commands.bind_vertices([vertices.slice()]);
                    commands.bind_indices(indices.slice());
                    commands.push(&ShapeDraw { world_from_shape: rows(&shape.world_from_shape), colour: shape.colour });
                    commands.draw_indexed(0..shape.mesh.indices.len() as u32, 0);
                }
            }
            Ok(())
        })
    }
}
