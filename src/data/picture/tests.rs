use std::io::Cursor;

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{ImageFormat, RgbImage};

use super::{file::PictureError, *};
use crate::{
    data::schema::WallKind,
    units::{Feet, Point, Ratio},
};

pub fn image(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let pixels = RgbImage::from_fn(width, height, |x, y| [(x * y) as u8, (x * 7) as u8, y as u8].into());
    pixels.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Four squares by three, cropped from 2, 1: a wall after the second column, with a door and then a window in it.
pub fn vtt_file(image: &[u8]) -> String {
    let spot = |x, y| serde_json::json!({ "x": x, "y": y });
    let file = serde_json::json!({
        "resolution": { "map_origin": spot(2, 1), "map_size": spot(4, 3), "pixels_per_grid": 20 },
        "line_of_sight": [[spot(4, -20), spot(4, 2)], [spot(4, 4), spot(4, 20)]],
        "portals": [
            { "bounds": [spot(4, 2), spot(4, 3)], "closed": true },
            { "bounds": [spot(4, 3), spot(4, 4)], "closed": false },
        ],
        "lights": [{ "position": spot(3, 2), "range": 2 }],
        "environment": { "ambient_light": "ffffffff" },
        "image": BASE64_STANDARD.encode(image),
    });
    file.to_string()
}

#[test]
fn each_format_is_read_and_a_file_cut_short_is_not() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let bytes = image(80, 60, format);
        let picture = Picture::checked(bytes.clone()).unwrap();
        assert_eq!((picture.pixels, picture.decode(40).unwrap().dimensions()), ((80, 60), (40, 30)));
        // A JPEG that is cut short after its header still shows its upper part.
        for length in [0, 5, 13, 30].into_iter().chain((format != ImageFormat::Jpeg).then_some(bytes.len() / 2)) {
            assert!(Picture::checked(bytes[..length].to_vec()).is_err(), "{format:?} cut at {length}");
        }
    }
}

#[test]
fn a_huge_image_is_refused_by_its_header() {
    let bytes = image(16_385, 1, ImageFormat::Png);
    assert_eq!(Picture::checked(bytes[..bytes.len() / 2].to_vec()).unwrap_err(), PictureError::TooWide(16_385, 1));
}

#[test]
fn a_vtt_file_is_laid_with_its_top_left_square_on_the_origin() {
    let (_, survey) = vtt::read(vtt_file(&image(80, 60, ImageFormat::Png)).as_bytes()).unwrap();
    let at = |x, y| Point { x: Feet::from_f64(x), y: Feet::from_f64(y) };
    let (door, kind) = survey.walls[2];
    assert_eq!((door.from, door.to, kind), (at(7.5, -2.5), at(7.5, -7.5), WallKind::Door));
    assert_eq!(survey.walls[3].1, WallKind::Window);
    assert_eq!((survey.lights, survey.is_dark), (vec![(at(2.5, -2.5), Feet::new(10))], false));
}

#[test]
fn walls_past_the_limit_stop_the_reading() {
    let corners = r#"{"x":0,"y":0},{"x":1,"y":0},"#.repeat(50_002);
    let refusal = vtt::read(format!(r#"{{"line_of_sight":[[{corners} this is never read"#).as_bytes()).err().unwrap();
    assert!(refusal.contains("limit of 100,000 wall segments"), "{refusal}");
}

#[test]
fn two_clicks_find_the_grid() {
    let map = |pixels| Backdrop { name: String::new(), picture: None, pixels, grid: Grid::of(50.0) };
    let click = |x: f64, y: f64| Point::default().shifted(x / 10.0 - 2.5, 2.5 - y / 10.0);
    assert_eq!(map((1400, 980)).grid_through(click(141.0, 69.0), click(348.0, 281.0), 3), Grid::of(70.0));
    let cropped = Grid { offset: (Ratio::whole(20), Ratio::whole(35)), ..Grid::of(64.0) };
    assert_eq!(map((1000, 900)).grid_through(click(84.0, 163.0), click(276.0, 355.0), 3), cropped);
    assert_eq!(Grid::guess("Crypt [20x14].jpg", (1900, 1330)), Grid::of(95.0));
}
