// Every shape of the board is one quad, cut out by its signed distance. Lengths are in pixels.

struct Corner {
    // Clip space, and how far the shape has dissolved.
    @location(0) place: vec3<f32>,
    @location(1) local: vec2<f32>,
    // An arc: 0, outer radius, inner radius, half its angle. A box: 1, half its size, its corners' radius.
    @location(2) form: vec4<f32>,
    @location(3) colour: vec4<f32>,
}

struct Fragment {
    @builtin(position) position: vec4<f32>,
    @location(0) local: vec2<f32>,
    @location(1) @interpolate(flat) form: vec4<f32>,
    @location(2) @interpolate(flat) colour: vec4<f32>,
    @location(3) @interpolate(flat) dissolved: f32,
}

@vertex
fn vertex(corner: Corner) -> Fragment {
    let gamma = corner.colour.rgb;
    let linear = select(pow((gamma + 0.055) / 1.055, vec3(2.4)), gamma / 12.92, gamma < vec3(0.04045));
    return Fragment(
        vec4(corner.place.xy, 0.5, 1.0),
        corner.local,
        corner.form,
        vec4(linear, corner.colour.a),
        corner.place.z,
    );
}

fn arc_distance(point: vec2<f32>, outer: f32, inner: f32, half_angle: f32) -> f32 {
    let radius = length(point);
    let ring = select(radius - outer, max(radius - outer, inner - radius), inner > 0.0);
    let wedge = abs(point.y) * cos(half_angle) - point.x * sin(half_angle);
    return select(max(ring, wedge), ring, half_angle > 3.14);
}

fn box_distance(point: vec2<f32>, half_size: vec2<f32>, radius: f32) -> f32 {
    let beyond = abs(point) - half_size + radius;
    return length(max(beyond, vec2(0.0))) + min(max(beyond.x, beyond.y), 0.0) - radius;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4<f32> {
    var outside: f32;
    if in.form.x < 0.5 {
        outside = arc_distance(in.local, in.form.y, in.form.z, in.form.w);
    } else {
        outside = box_distance(in.local, in.form.yz, in.form.w);
    }
    var cover = clamp(0.5 - outside, 0.0, 1.0);
    if in.dissolved > 0.0 {
        let grain = fract(sin(dot(floor(in.position.xy / 3.0), vec2(12.9898, 78.233))) * 43758.5453);
        cover *= step(in.dissolved, grain);
    }
    return vec4(in.colour.rgb, in.colour.a * cover);
}
