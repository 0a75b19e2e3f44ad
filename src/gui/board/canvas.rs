//! Draws a board's shapes with Bevy: one mesh and one draw call, however many fighters there are.

use std::{f32::consts::PI, sync::Arc};

use bevy::{
    asset::{AssetEventSystems, RenderAssetUsages, load_internal_asset, uuid_handle},
    camera::visibility::{NoFrustumCulling, RenderLayers},
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    mesh::{Indices, MeshVertexAttribute, MeshVertexBufferLayoutRef, PrimitiveTopology, VertexAttributeValues},
    prelude::*,
    render::render_resource::{AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError, VertexFormat},
    shader::ShaderRef,
    sprite_render::{AlphaMode2d, Material2d, Material2dKey, Material2dPlugin},
};
use bevy_egui::{
    EguiPostUpdateSet,
    egui::{self, Color32, Pos2, vec2},
};

use crate::data::picture::Picture;

const SHADER: Handle<Shader> = uuid_handle!("6f1d3c52-8a0e-4b77-9d21-5c4e7a90b3f8");
const FORM: MeshVertexAttribute = MeshVertexAttribute::new("Form", 731_204_001, VertexFormat::Float32x4);
const COLOUR: MeshVertexAttribute = MeshVertexAttribute::new("Colour", 731_204_002, VertexFormat::Unorm8x4);

pub fn plugin(app: &mut App) {
    load_internal_asset!(app, SHADER, "shapes.wgsl", Shader::from_wgsl);
    app.add_plugins(Material2dPlugin::<Shapes>::default())
        .add_systems(Update, give_meshes)
        .add_systems(PostUpdate, fill_meshes.after(EguiPostUpdateSet::EndPass).before(AssetEventSystems));
}

/// The board's shader smooths its own edges, and so does egui.
pub fn flat_camera() -> impl Bundle {
    (Camera2d, Msaa::Off, Tonemapping::None, DebandDither::Disabled)
}

/// A frame's shapes, back to front, in egui's points. The cameras that share its render layers draw it.
#[derive(Component, Default)]
#[require(NoFrustumCulling, RenderLayers)]
pub struct Canvas {
    quads: Vec<Quad>,
    pub underlay: Option<Underlay>,
    screen: egui::Vec2,
    pixels_per_point: f32,
    /// How far the shapes that follow have dissolved, from 0 to 1.
    pub dissolved: f32,
}

struct Quad {
    centre: Pos2,
    /// The direction of the shape's own x axis.
    along: egui::Vec2,
    half_size: egui::Vec2,
    form: Form,
    colour: Color32,
    dissolved: f32,
}

enum Form {
    Arc { inner: f32, half_angle: f32 },
    Box { corner: f32 },
}

impl Canvas {
    /// Starts a frame of the window that `ctx` draws.
    pub fn begin(&mut self, ctx: &egui::Context) {
        self.quads.clear();
        self.underlay = None;
        (self.screen, self.pixels_per_point) = (ctx.viewport_rect().size(), ctx.pixels_per_point());
    }

    fn push(&mut self, centre: Pos2, along: egui::Vec2, half_size: egui::Vec2, form: Form, colour: Color32) {
        self.quads.push(Quad { centre, along, half_size, form, colour, dissolved: self.dissolved });
    }

    pub fn disc(&mut self, centre: Pos2, radius: f32, colour: Color32) {
        self.ring(centre, radius, radius, colour);
    }

    /// `width` goes inwards from `radius`.
    pub fn ring(&mut self, centre: Pos2, radius: f32, width: f32, colour: Color32) {
        self.arc(centre, radius, width, egui::Vec2::X, 2.0 * PI, colour);
    }

    /// The part of a ring that spans `angle` radians about the unit vector `middle`.
    pub fn arc(&mut self, centre: Pos2, radius: f32, width: f32, middle: egui::Vec2, angle: f32, colour: Color32) {
        let form = Form::Arc { inner: radius - width, half_angle: angle / 2.0 };
        self.push(centre, middle, egui::Vec2::splat(radius), form, colour);
    }

    pub fn rect(&mut self, rect: egui::Rect, corner: f32, colour: Color32) {
        self.turned_rect(rect.center(), rect.size(), egui::Vec2::X, corner, colour);
    }

    /// A rectangle whose width lies along the unit vector `along`.
    pub fn turned_rect(&mut self, centre: Pos2, size: egui::Vec2, along: egui::Vec2, corner: f32, colour: Color32) {
        self.push(centre, along, size / 2.0, Form::Box { corner: corner.min(size.min_elem() / 2.0) }, colour);
    }

    /// A line with round ends.
    pub fn line(&mut self, from: Pos2, to: Pos2, width: f32, colour: Color32) {
        let length = from.distance(to);
        let along = if length > 0.0 { (to - from) / length } else { egui::Vec2::X };
        self.turned_rect(from.lerp(to, 0.5), vec2(length + width, width), along, width, colour);
    }

    fn mesh(&self) -> Mesh {
        // Bevy cannot allocate an empty mesh, so an empty board has one quad of no size.
        let count = self.quads.len().max(1) * 4;
        let (mut places, mut locals) = (vec![[0.0; 3]; count], vec![[0.0; 2]; count]);
        let (mut forms, mut colours) = (vec![[0.0; 4]; count], vec![[0; 4]; count]);
        let (scale, to_clip) = (self.pixels_per_point, vec2(2.0 / self.screen.x, -2.0 / self.screen.y));
        for (index, quad) in self.quads.iter().enumerate() {
            let egui::Vec2 { x: width, y: height } = quad.half_size;
            let form = match quad.form {
                Form::Arc { inner, half_angle } => [0.0, width * scale, inner * scale, half_angle],
                Form::Box { corner } => [1.0, width * scale, height * scale, corner * scale],
            };
            let colour = quad.colour.to_srgba_unmultiplied();
            // One more point on each side leaves room for the soft edge.
            let (width, height) = (width + 1.0, height + 1.0);
            let corners = [(-width, -height), (width, -height), (width, height), (-width, height)];
            for (vertex, (along, across)) in (index * 4..).zip(corners) {
                let x = quad.centre.x + quad.along.x * along - quad.along.y * across;
                let y = quad.centre.y + quad.along.y * along + quad.along.x * across;
                places[vertex] = [x * to_clip.x - 1.0, y * to_clip.y + 1.0, quad.dissolved];
                locals[vertex] = [along * scale, across * scale];
                (forms[vertex], colours[vertex]) = (form, colour);
            }
        }
        let mut indices = Vec::with_capacity(count / 4 * 6);
        for first in (0..count as u32).step_by(4) {
            indices.extend_from_slice(&[first, first + 2, first + 1, first, first + 3, first + 2]);
        }
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, places)
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, locals)
            .with_inserted_attribute(FORM, forms)
            .with_inserted_attribute(COLOUR, VertexAttributeValues::Unorm8x4(colours))
            .with_inserted_indices(Indices::U32(indices))
    }
}

#[derive(Asset, AsBindGroup, Clone, TypePath)]
struct Shapes {}

impl Material2d for Shapes {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode2d {
        AlphaMode2d::Blend
    }

    fn specialize(
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        _: Material2dKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.vertex.buffers = vec![layout.0.get_layout(&[
            Mesh::ATTRIBUTE_POSITION.at_shader_location(0),
            Mesh::ATTRIBUTE_UV_0.at_shader_location(1),
            FORM.at_shader_location(2),
            COLOUR.at_shader_location(3),
        ])?];
        Ok(())
    }
}

fn give_meshes(
    mut commands: Commands,
    canvases: Query<(Entity, &Canvas), Without<Mesh2d>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<Shapes>>,
) {
    for (entity, canvas) in &canvases {
        commands.entity(entity).insert((Mesh2d(meshes.add(canvas.mesh())), MeshMaterial2d(materials.add(Shapes {}))));
    }
}

fn fill_meshes(canvases: Query<(&Canvas, &Mesh2d), Changed<Canvas>>, mut meshes: ResMut<Assets<Mesh>>) -> Result {
    for (canvas, mesh) in &canvases {
        meshes.insert(mesh, canvas.mesh())?;
    }
    Ok(())
}

/// A map, and where it lies in logical pixels from the window's middle, y down.
pub struct Underlay {
    pub picture: Arc<Picture>,
    pub rect: egui::Rect,
    pub tint: f32,
}
