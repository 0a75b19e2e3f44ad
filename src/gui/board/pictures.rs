//! Pictures on the board: the map as a sprite under the canvas, and portraits as textures over it.

use std::collections::BTreeMap;

use bevy::{
    asset::{AssetEventSystems, RenderAssetUsages},
    camera::visibility::RenderLayers,
    prelude::*,
};
use bevy_egui::{
    EguiPostUpdateSet,
    egui::{self, Color32, ColorImage, Pos2, TextureHandle, TextureOptions, epaint::Vertex},
};

use super::canvas::{Canvas, Underlay};
use crate::data::picture::{Picture, PictureKey};

/// Every graphics card takes a texture this wide, and it is sharp on a 4K television.
const LONGEST_MAP: u32 = 4096;
const LONGEST_PORTRAIT: u32 = 256;

/// The picture that a canvas's sprite holds.
#[derive(Component)]
pub struct MapSprite(PictureKey);

pub fn place_maps(
    mut commands: Commands,
    canvases: Query<(Entity, &Canvas, &RenderLayers, Option<&Children>)>,
    mut sprites: Query<(Entity, &MapSprite, &mut Sprite, &mut Transform)>,
    mut images: ResMut<Assets<Image>>,
) {
    for (parent, canvas, layers, children) in &canvases {
        let mut own = children.and_then(|children| sprites.get_mut(*children.first()?).ok());
        let wanted = canvas.underlay.as_ref();
        if let Some((old, ..)) = own.take_if(|(_, held, ..)| wanted.is_none_or(|map| map.picture.key != held.0)) {
            commands.entity(old).despawn();
        }
        let Some(Underlay { picture, rect, tint }) = wanted else { continue };
        let place = Transform::from_xyz(rect.center().x, -rect.center().y, -1.0);
        let (custom_size, color) = (Some(Vec2::new(rect.width(), rect.height())), Color::srgb(*tint, *tint, *tint));
        if let Some((_, _, mut sprite, mut transform)) = own {
            (sprite.custom_size, sprite.color, *transform) = (custom_size, color, place);
        } else {
            let pixels = picture.decode(LONGEST_MAP).unwrap_or_else(|_| image::RgbaImage::new(1, 1));
            let image = images.add(Image::from_dynamic(pixels.into(), true, RenderAssetUsages::RENDER_WORLD));
            let sprite = Sprite { image, custom_size, color, ..default() };
            commands.spawn((MapSprite(picture.key), sprite, place, layers.clone(), ChildOf(parent)));
        }
    }
}

/// The textures of the tokens' pictures, each made when it is first drawn.
#[derive(Default)]
pub struct Portraits(BTreeMap<PictureKey, Option<TextureHandle>>);

impl Portraits {
    /// Fills a disc with the middle of a picture.
    pub fn paint(&mut self, painter: &egui::Painter, picture: &Picture, centre: Pos2, radius: f32, tint: Color32) {
        const CORNERS: u32 = 40;
        let texture = self.0.entry(picture.key).or_insert_with(|| {
            let pixels = picture.decode(LONGEST_PORTRAIT).ok()?;
            let image =
                ColorImage::from_rgba_unmultiplied([pixels.width() as usize, pixels.height() as usize], &pixels);
            Some(painter.ctx().load_texture("portrait", image, TextureOptions::LINEAR))
        });
        let Some(texture) = texture else { return };
        let (mut mesh, size) = (egui::Mesh::with_texture(texture.id()), texture.size_vec2());
        let reach = egui::Vec2::splat(size.min_elem() / 2.0) / size;
        for corner in 0..CORNERS {
            let way = egui::Vec2::angled(corner as f32 / CORNERS as f32 * std::f32::consts::TAU);
            mesh.vertices.push(Vertex {
                pos: centre + way * radius,
                uv: Pos2::new(0.5, 0.5) + way * reach,
                color: tint,
            });
        }
        (2..CORNERS).for_each(|corner| mesh.add_triangle(0, corner - 1, corner));
        painter.add(mesh);
    }
}

pub fn plugin(app: &mut App) {
    let place = place_maps.after(EguiPostUpdateSet::EndPass).before(AssetEventSystems);
    app.add_systems(PostUpdate, place.before(TransformSystems::Propagate));
}
