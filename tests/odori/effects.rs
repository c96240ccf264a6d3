use std::sync::Mutex;

use odori::export::Output;
use odori::glam::{UVec2, Vec2, Vec3, Vec4};
use odori::gpu::{Barrier, Buffer, Frames, Gpu, Memory, PrimitiveCounter, Use};
use odori::model::*;
use odori::render::{Encoding, JuliaPass, Renderer, Strategy};
use odori::scene::description::{DEMOS, JuliaDesc};
use odori::scene::{Description, Library};
use odori::snapshot::{JuliaLook, Shatter, ShatterLook, Snapshot};
use odori::{Export, Offscreen, RenderSettings, Scene};

use crate::common::*;

/// Takes `steps`, a submission each, and reads the image back.
fn julia_texels(
    gpu: &Gpu,
    pass: &mut JuliaPass,
    (look, size): (JuliaLook, UVec2),
    steps: std::ops::RangeInclusive<u32>,
) -> Vec<Vec4> {
    let (mut frames, bytes) = (Frames::new(gpu).unwrap(), 8 * size.element_product() as usize);
    for step in steps {
        frames
            .submit(|commands| {
                pass.advance_alone(commands, &JuliaDesc { look, ..JuliaDesc::default() }.at(step, 0.0), size)
            })
            .unwrap();
    }
    let (buffer, image) = (Buffer::new(gpu, "texels", bytes as u64, Memory::Readback).unwrap(), pass.image().unwrap());
    let copied = frames.submit(|commands| {
        commands.barrier(&[Barrier::image(image, Use::AnyRead, Use::TransferRead)]);
        commands.copy_from_image(image, buffer.slice());
        commands.barrier(&[
            Barrier::image(image, Use::TransferRead, Use::AnyRead),
            Barrier::buffers(Use::TransferWrite, Use::HostRead),
        ]);
        Ok(())
    });
    let half =
        |bits: u16| f32::from_bits(u32::from(bits & 0x8000) << 16 | u32::from(bits & 0x7fff) << 13) * 2f32.powi(112);
    bytemuck::cast_slice::<u8, [u16; 4]>(&buffer.read(copied.unwrap()).unwrap()[..bytes])
        .iter()
        .map(|texel| texel.map(half).into())
        .collect()
}

/// A pixel's point, and where f takes it again and again.
fn orbit(index: usize, size: UVec2) -> impl Iterator<Item = Vec2> {
    let pixel = UVec2::new(index as u32 % size.x, index as u32 / size.x).as_vec2() + 0.5;
    let z = (pixel - size.as_vec2() / 2.0) * Vec2::new(3.0, -3.0) / size.min_element() as f32;
    std::iter::successors(Some(z), |z| Some(z.rotate(*z) + Vec2::new(0.378, 0.183)))
}

#[test]
fn julia_agrees_with_direct_iteration_after_odd_and_even_steps_and_a_resize() {
    with_device(false, |gpu| {
        let mut pass = JuliaPass::new(gpu).unwrap();
        let (wide, tall) = (UVec2::new(480, 270), UVec2::new(301, 400));
        for (size, steps) in [(wide, 0..=7), (wide, 8..=8), (wide, 9..=31), (tall, 0..=12)] {
            let (last, texels) =
                (*steps.end() as usize, julia_texels(gpu, &mut pass, (JuliaLook::Escape, size), steps));
            let lasted = |index: usize| orbit(index, size).take(last).take_while(|z| z.length() <= 2.0).count() as f32;
            // Every step resamples, so the long-lived points of the finest detail blur into their neighbours.
            let wrong = |place: &dyn Fn(usize) -> usize| {
                (0..texels.len()).filter(|&i| (texels[place(i)].x - lasted(i)).abs() > 0.75 + 0.1 * lasted(i)).count()
                    as f32
                    / texels.len() as f32
            };
            let upside_down =
                |i: usize| (size.y as usize - 1 - i / size.x as usize) * size.x as usize + i % size.x as usize;
            assert!(wrong(&|i| i) < 0.025 && wrong(&upside_down) > 0.1, "{last} steps: {}", wrong(&|i| i));
        }
        let texels = julia_texels(gpu, &mut pass, (JuliaLook::Classic, wide), 0..=3);
        let staying = (0..texels.len()).filter(|&index| orbit(index, wide).take(4).all(|z| z.length() < 1.3));
        let errors: Vec<_> = staying
            .map(|index| Vec2::new(texels[index].y, texels[index].z).distance(orbit(index, wide).nth(4).unwrap()))
            .collect();
        assert!(errors.len() > 10_000 && errors.iter().all(|&error| error < 0.02));
    });
}

/// A ball whose triangles each have a colour of their own, and one with no area.
fn mosaic(triangles: impl Fn([Vec3; 3]) -> Vec<[Vec3; 3]>) -> Snapshot {
    let (ball, mut data) = (odori::shapes::solid_mesh(Solid::Sphere { radius: 5.0 }, 4).unwrap(), ModelData::default());
    let corners = ball
        .indices
        .as_chunks()
        .0
        .iter()
        .map(|triangle: &[u32; 3]| triangle.map(|index| ball.vertices[index as usize].position + Vec3::Y * 10.0));
    for (triangle, id) in corners.chain([[Vec3::Y; 3]]).zip(0..) {
        let start = data.vertices.len() as u32;
        data.vertices
            .extend(triangles(triangle).into_iter().flatten().map(|position| Vertex { position, ..Vertex::default() }));
        let colours = MaterialColours {
            diffuse: Vec4::W,
            ambient: [0, 1, 2].map(|channel| 0.2 + 0.8 * random(id, channel)).into(),
            ..MaterialColours::default()
        };
        data.materials.push(Material {
            indices: start..data.vertices.len() as u32,
            colours,
            two_sided: true,
            ..Material::default()
        });
    }
    data.indices = (0..data.vertices.len() as u32).collect();
    Snapshot { camera: Camera { angles: Vec3::new(0.3, 0.4, 0.0), ..Camera::default() }, ..still(data, &[]) }
}

#[test]
fn shatter_makes_three_triangles_of_each_where_the_cpu_puts_them() {
    let (plain, mut shattered) = (mosaic(|triangle| vec![triangle]), mosaic(|triangle| vec![triangle]));
    shattered.dancers[0].shatter = Some(Shatter { lift: 1.5, peak: 3.0, look: ShatterLook::Material });
    let expected = mosaic(|[a, b, c]| {
        let normal = (b - a).cross(c - a).normalize_or_zero();
        [(a, b), (b, c), (c, a)]
            .map(|(from, to)| [from + 1.5 * normal, to + 1.5 * normal, (a + b + c) / 3.0 + 3.0 * normal])
            .into()
    });
    for (no_geometry_shader, skinning) in
        [(false, Strategy::Compute), (false, Strategy::Storage), (true, Strategy::Cpu), (true, Strategy::Attributes)]
    {
        with_device(no_geometry_shader, |gpu| {
            let settings = RenderSettings { skinning, ..settings(160, 160) };
            let mut offscreen = Offscreen::new(gpu, settings).unwrap();
            let [plain_picture, actual, expected] =
                [&plain, &shattered, &expected].map(|snapshot| offscreen.render_snapshot(snapshot).unwrap());
            assert!(differing(&actual, &expected, 1) < 0.002 && covered(&actual) > 1.3 * covered(&plain_picture));

            let [before, after] = [&plain, &shattered].map(|snapshot| {
                let (mut frames, mut renderer, counter) = (
                    Frames::new(gpu).unwrap(),
                    Renderer::new(gpu, settings).unwrap(),
                    PrimitiveCounter::new(gpu).unwrap(),
                );
                counter
                    .read(
                        frames
                            .submit(|commands| {
                                counter.count(commands, |commands| renderer.record(commands, snapshot).map(drop))
                            })
                            .unwrap(),
                    )
                    .unwrap()
            });
            assert_eq!((before, after), (49, 3 * 49));
        });
    }
}

#[test]
fn shatter_by_nothing_is_the_plain_picture() {
    let dancer = |extra: &str| scene(&format!("physics = false\n[[model]]\nfile = 'builtin:dancer.pmd'\n{extra}"));
    with_offscreen(96, 96, |offscreen| {
        let [plain, zero, some] = ["", "shatter.amount = 0", "shatter.amount = 0.5"]
            .map(|extra| offscreen.render(&mut dancer(extra), 0.0).unwrap());
        assert!(plain == zero && differing(&plain, &some, 8) > 0.05);
    });
}

fn demo(name: &str) -> Scene {
    Scene::load(Description::demo(name).unwrap(), &mut Library::default()).unwrap()
}

#[test]
fn without_a_geometry_stage_the_picture_is_the_same() {
    let pictures = |gpu: &Gpu| {
        [("shatter", 40.0), ("explosion", 15.0)].map(|(name, frame)| {
            Offscreen::new(gpu, settings(192, 108)).unwrap().render(&mut demo(name), frame).unwrap()
        })
    };
    for (native, pulled) in with_device(false, pictures).iter().zip(with_device(true, pictures)) {
        assert!(covered(native) > 0.04 && differing(native, &pulled, 2) < 0.001);
    }
}

#[test]
fn a_particles_alpha_follows_the_curve_and_the_dead_stay_dead() {
    let one = "[[explosion]]\nposition = [0, 10, 0]\nparticles = 1\nsparks = 0\nspeed = 0\ngravity = 0\nlife_spread = 0\nsize = 30";
    with_offscreen(64, 64, |offscreen| {
        for frame in [3.0, 10.0, 20.0, 30.0, 45.0, 55.0] {
            let [black, white] = ["000000", "ffffff"].map(|colour| {
                offscreen.render(&mut scene(&format!("background = '#{colour}'\n{one}")), frame).unwrap()
            });
            // Where the puff is densest, the background's blue comes through by 1 - alpha.
            let through = black
                .pixels
                .iter()
                .zip(&white.pixels)
                .skip(2)
                .step_by(4)
                .filter(|(_, white)| **white < 255)
                .map(|(black, white)| white - black)
                .min();
            let (t, alpha) = (frame as f32 / 60.0, 1.0 - f32::from(through.unwrap()) / 255.0);
            assert!((alpha - 6.7 * t * (1.0 - t) * (1.0 - t)).abs() < 0.01, "frame {frame}: {alpha}");
        }
        let coverage = [15.0, 0.0, 60.0, 80.1, 120.0].map(|frame| {
            offscreen
                .render(&mut demo("explosion"), frame)
                .unwrap()
                .pixels
                .chunks(4)
                .any(|pixel| pixel != [0x16, 0x1a, 0x2b, 255])
        });
        assert_eq!(coverage, [true, false, false, false, false]);
    });
}

#[test]
fn any_frame_alone_equals_that_frame_of_a_run() {
    let echo =
        || scene("[julia]\nlook = 'echo'\n[[model]]\nfile = 'builtin:dancer.pmd'\nmotions = ['builtin:dance.vmd']");
    let scenes = DEMOS.map(|name| (name, Box::new(move || demo(name)) as Box<dyn Fn() -> Scene>));
    with_device(false, |gpu| {
        for (name, load) in scenes.into_iter().chain([("echo", Box::new(echo) as _)]) {
            // A run that skips about, at another frame rate.
            let late = if name == "showcase" { 353 } else { 31 };
            let export = Export {
                frames: Some(format!("0..6,40,{}..{}", late - 2, late + 1).parse().unwrap()),
                fps: 60.0,
                ..Export::to(Output::Raw)
            };
            let (frames, mut offscreen) = (Mutex::new(Vec::new()), Offscreen::new(gpu, settings(96, 54)).unwrap());
            let keep = |pixels: &[u8]| {
                frames.lock().unwrap().push(pixels.to_vec());
                Ok(())
            };
            export.stream(&mut offscreen, &mut load(), Encoding::Opaque, keep).unwrap();
            for (index, frame) in [(11, 5.5), (17, f64::from(late))] {
                let alone = Offscreen::new(gpu, settings(96, 54)).unwrap().render(&mut load(), frame).unwrap();
                assert!(
                    covered(&alone) > 0.005 && alone.pixels == frames.lock().unwrap()[index],
                    "{name}, frame {frame}"
                );
            }
        }
    });
}
