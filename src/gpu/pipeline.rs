//! Compute and graphics pipelines. Each has one set of push descriptors and 128 bytes of push constants.

use ash::vk;

use super::device::{Owned, Retired};
use super::{Format, Gpu, Result, Topology};

pub(super) const PUSH_CONSTANT_BYTES: u32 = 128;

pub type Stage = vk::ShaderStageFlags;

/// SPIR-V from `build.rs`.
pub struct Shader {
    pub name: &'static str,
    pub stage: Stage,
    pub words: &'static [u32],
}

/// What a binding holds. Its place in a pipeline's list is its number in GLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Uniform,
    Storage,
    Texture,
    StorageImage,
}

impl Binding {
    pub(super) fn descriptor_type(self) -> vk::DescriptorType {
        match self {
            Self::Uniform => vk::DescriptorType::UNIFORM_BUFFER,
            Self::Storage => vk::DescriptorType::STORAGE_BUFFER,
            Self::Texture => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
            Self::StorageImage => vk::DescriptorType::STORAGE_IMAGE,
        }
    }
}

/// One vertex buffer. Attributes are packed in order, and take consecutive locations across all buffers.
#[derive(Clone, Copy)]
pub struct VertexLayout {
    pub stride: u32,
    /// Each format with its offset.
    pub attributes: &'static [(Format, u32)],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blend {
    #[default]
    Replace,
    /// Premultiplied alpha. With alpha 0 it adds.
    Over,
}

/// Depth is reversed: nearer is greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    #[default]
    Ignore,
    Test,
    TestAndWrite,
    /// Tests depth, and uses the stencil to draw each sample once however often it is covered.
    TestOnce,
    TestAndWriteOnce,
    /// Writes depth, and zeroes the stencil, whatever is there.
    Erase,
}

#[derive(Clone, Copy)]
pub struct GraphicsDesc<'a> {
    pub shaders: &'a [&'a Shader],
    /// Specialisation constants, by ID.
    pub constants: &'a [u32],
    pub bindings: &'static [Binding],
    pub vertex_buffers: &'a [VertexLayout],
    pub topology: Topology,
    pub wireframe: bool,
    pub colour_formats: &'a [Format],
    pub depth_format: Format,
    pub samples: u32,
    pub blend: Blend,
    pub depth: Depth,
}

impl Default for GraphicsDesc<'_> {
    fn default() -> Self {
        Self {
            shaders: &[],
            constants: &[],
            bindings: &[],
            vertex_buffers: &[],
            topology: Topology::TRIANGLE_LIST,
            wireframe: false,
            colour_formats: &[],
            depth_format: Format::UNDEFINED,
            samples: 1,
            blend: Blend::Replace,
            depth: Depth::Ignore,
        }
    }
}

pub struct Pipeline {
    pub(super) handle: Owned<vk::Pipeline>,
    pub(super) interface: Interface,
    _layouts: (Owned<vk::PipelineLayout>, Owned<vk::DescriptorSetLayout>),
}

/// What binding resources to a pipeline needs to know.
#[derive(Clone, Copy, Default)]
pub(super) struct Interface {
    pub layout: vk::PipelineLayout,
    pub bind_point: vk::PipelineBindPoint,
    pub stages: Stage,
    pub bindings: &'static [Binding],
}

impl Pipeline {
    pub fn compute(gpu: &Gpu, shader: &Shader, bindings: &'static [Binding], constants: &[u32]) -> Result<Self> {
        Self::new(gpu, &[shader], constants, bindings, |stages, layout| {
            let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout);
            // SAFETY: all that `info` points to outlives the call.
            unsafe { gpu.0.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }
        })
    }

    /// The viewport and culling are set while recording. With no attachments and no fragment shader nothing is drawn.
    pub fn graphics(gpu: &Gpu, desc: &GraphicsDesc) -> Result<Self> {
        let (mut buffers, mut attributes) = (Vec::new(), Vec::new());
        for (layout, binding) in desc.vertex_buffers.iter().zip(0..) {
            buffers.push(vk::VertexInputBindingDescription::default().binding(binding).stride(layout.stride));
            for &(format, offset) in layout.attributes {
                attributes.push(vk::VertexInputAttributeDescription {
                    location: attributes.len() as u32,
                    binding,
                    format,
                    offset,
                });
            }
        }
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(desc.topology);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .rasterizer_discard_enable(desc.colour_formats.is_empty() && desc.depth_format == Format::UNDEFINED)
            .polygon_mode(if desc.wireframe { vk::PolygonMode::LINE } else { vk::PolygonMode::FILL })
            .front_face(vk::FrontFace::CLOCKWISE)
            .line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(desc.samples));
        let erases = desc.depth == Depth::Erase;
        let unless_erasing = |compare| if erases { vk::CompareOp::ALWAYS } else { compare };
        let stencil = vk::StencilOpState::default()
            .compare_op(unless_erasing(vk::CompareOp::NOT_EQUAL))
            .pass_op(vk::StencilOp::REPLACE)
            .reference((!erases).into())
            .compare_mask(0xff)
            .write_mask(0xff);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(desc.depth != Depth::Ignore)
            .depth_write_enable(matches!(desc.depth, Depth::TestAndWrite | Depth::TestAndWriteOnce | Depth::Erase))
            .depth_compare_op(unless_erasing(vk::CompareOp::GREATER_OR_EQUAL))
            .stencil_test_enable(matches!(desc.depth, Depth::TestOnce | Depth::TestAndWriteOnce | Depth::Erase))
            .front(stencil)
            .back(stencil);
        let blend = vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(desc.blend == Blend::Over)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .color_write_mask(vk::ColorComponentFlags::RGBA);
        let blends = vec![blend; desc.colour_formats.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
            vk::DynamicState::VIEWPORT,
            vk::DynamicState::SCISSOR,
            vk::DynamicState::CULL_MODE,
        ]);
        let has_stencil = matches!(desc.depth_format, Format::D24_UNORM_S8_UINT | Format::D32_SFLOAT_S8_UINT);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(desc.colour_formats)
            .depth_attachment_format(desc.depth_format)
            .stencil_attachment_format(if has_stencil { desc.depth_format } else { Format::UNDEFINED });
        Self::new(gpu, desc.shaders, desc.constants, desc.bindings, |stages, layout| {
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(stages)
                .vertex_input_state(&input)
                .input_assembly_state(&assembly)
                .viewport_state(&viewport)
                .rasterization_state(&raster)
                .multisample_state(&multisample)
                .depth_stencil_state(&depth)
                .color_blend_state(&blend)
                .dynamic_state(&dynamic)
                .layout(layout)
                .push_next(&mut formats);
            // SAFETY: all that `info` points to outlives the call.
            unsafe { gpu.0.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
        })
    }

    fn new(
        gpu: &Gpu,
        shaders: &[&Shader],
        constants: &[u32],
        bindings: &'static [Binding],
        create: impl FnOnce(
            &[vk::PipelineShaderStageCreateInfo],
            vk::PipelineLayout,
        ) -> std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<Self> {
        let (device, name) = (&gpu.0.raw, shaders.iter().map(|shader| shader.name).collect::<Vec<_>>().join(" + "));
        let name = if constants.is_empty() { name } else { format!("{name} {constants:?}") };
        // Graphics pipelines with the same bindings get equal layouts, so what is bound survives a change of pipeline.
        let (bind_point, stages) = match shaders[0].stage {
            Stage::COMPUTE => (vk::PipelineBindPoint::COMPUTE, Stage::COMPUTE),
            _ => (vk::PipelineBindPoint::GRAPHICS, Stage::VERTEX | Stage::GEOMETRY | Stage::FRAGMENT),
        };
        let slot = |(kind, number): (&Binding, u32)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(kind.descriptor_type())
                .descriptor_count(1)
                .stage_flags(stages)
        };
        let slots: Vec<_> = bindings.iter().zip(0..).map(slot).collect();
        let info =
            vk::DescriptorSetLayoutCreateInfo::default().flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR);
        // SAFETY: a plain creation.
        let set = gpu.own(&name, Retired::SetLayout, unsafe {
            device.create_descriptor_set_layout(&info.bindings(&slots), None)
        })?;
        let (sets, ranges) =
            ([set.raw], [vk::PushConstantRange::default().stage_flags(stages).size(PUSH_CONSTANT_BYTES)]);
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges);
        // SAFETY: a plain creation.
        let layout = gpu.own(&name, Retired::PipelineLayout, unsafe { device.create_pipeline_layout(&info, None) })?;

        let module = |shader: &&Shader| {
            // SAFETY: the words are SPIR-V from the compiler.
            let created =
                unsafe { device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(shader.words), None) };
            gpu.own(shader.name, Retired::ShaderModule, created)
        };
        let modules = shaders.iter().map(module).collect::<Result<Vec<_>>>()?;
        let entries: Vec<_> = (0..constants.len() as u32)
            .map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 })
            .collect();
        let specialisation =
            vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(constants));
        let stage = vk::PipelineShaderStageCreateInfo::default().name(c"main").specialization_info(&specialisation);
        let infos: Vec<_> =
            shaders.iter().zip(&modules).map(|(shader, module)| stage.stage(shader.stage).module(module.raw)).collect();
        let created = create(&infos, layout.raw).map(|pipelines| pipelines[0]).map_err(|(_, result)| result);
        let interface = Interface { layout: layout.raw, bind_point, stages, bindings };
        Ok(Self { handle: gpu.own(&name, Retired::Pipeline, created)?, interface, _layouts: (layout, set) })
    }
}
