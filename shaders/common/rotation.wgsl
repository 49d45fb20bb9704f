// Quaternions, xyzw. Angles go through the tangent of their quarter, which needs no trigonometric function: those are
// coarse on GPUs and differ between them.

const IDENTITY: vec4f = vec4f(0.0, 0.0, 0.0, 1.0);
const PI: f32 = 3.14159265;
const UP: vec3f = vec3f(0.0, 1.0, 0.0);

fn conjugate(q: vec4f) -> vec4f {
    return vec4f(-q.xyz, q.w);
}

// Turns by `b`, then by `a`.
fn compose(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

// `b` as seen from the frame `a`.
fn relative_to(a: vec4f, b: vec4f) -> vec4f {
    return compose(conjugate(a), b);
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    let t = 2.0 * cross(q.xyz, v);
    return v + q.w * t + cross(q.xyz, t);
}

fn unrotate(q: vec4f, v: vec3f) -> vec3f {
    return rotate(conjugate(q), v);
}

fn rotation_matrix(q: vec4f) -> mat3x3f {
    let twice = 2.0 * q.xyz;
    let squares = q.xyz * twice;
    let products = q.xxy * twice.yzz;
    let turns = q.w * twice;
    return mat3x3f(
        vec3f(1.0 - squares.y - squares.z, products.x + turns.z, products.y - turns.y),
        vec3f(products.x - turns.z, 1.0 - squares.x - squares.z, products.z + turns.x),
        vec3f(products.y + turns.y, products.z - turns.x, 1.0 - squares.x - squares.y),
    );
}

fn shorter_arc(q: vec4f) -> vec4f {
    return select(q, -q, q.w < 0.0);
}

// The unit quaternion for p = axis * tan(angle / 4).
fn from_quarter_tangent(p: vec3f) -> vec4f {
    let square = dot(p, p);
    return vec4f(2.0 * p, 1.0 - square) * (1.0 / (1.0 + square));
}

// Axis times angle, of the shorter arc. The polynomial fits atan(x) / x on [0, 1] within 0.0001.
fn rotation_vector(rotation: vec4f) -> vec3f {
    let q = shorter_arc(rotation);
    let p = q.xyz * (1.0 / (1.0 + q.w));
    let x = dot(p, p);
    return p * (4.0 + x * (-1.3274915 + x * (0.7401814 + x * (-0.3647264 + x * 0.0936292))));
}

// Uses the Pade form tan(a) / a = (15 - a^2) / (15 - 6 a^2), good to 0.0003 up to half a turn.
fn from_rotation_vector(v: vec3f) -> vec4f {
    let square = min(dot(v, v) * 0.0625, 1.0);
    return from_quarter_tangent(v * ((15.0 - square) / (60.0 - 24.0 * square)));
}

// The rotation vector that takes `start` to `end`.
fn turn_between(start: vec4f, end: vec4f) -> vec3f {
    return rotation_vector(compose(end, conjugate(start)));
}

fn turned(q: vec4f, by: vec3f) -> vec4f {
    return compose(from_rotation_vector(by), q);
}

fn mix_rotations(a: vec4f, b: vec4f, share: f32) -> vec4f {
    return normalize(a * (1.0 - share) + b * select(share, -share, dot(a, b) < 0.0));
}

// The shortest turn between two unit vectors. Opposite ones give half a turn about Y.
fn arc_between(start: vec3f, end: vec3f) -> vec4f {
    let w = 1.0 + dot(start, end);
    return normalize(select(vec4f(cross(start, end), w), vec4f(UP, 0.0), w < 1e-6));
}

// Half a word for each component.
fn pack_rotation(q: vec4f) -> vec2u {
    let steps = vec4u(clamp(q, vec4f(-1.0), vec4f(1.0)) * 32767.0 + 32767.5);
    return steps.xz | (steps.yw << vec2u(16u));
}

fn unpack_rotation(words: vec2u) -> vec4f {
    return normalize(vec4f((words.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu)) - 32767.0);
}
