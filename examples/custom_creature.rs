//! Builds a spider from capsules and prints it as a rig file:
//!
//! ```text
//! cargo run --example custom_creature > spider.toml
//! sinew view spider.toml
//! ```

use sinew::glam::{Quat, Vec3};
use sinew::{Body, Joint, Rig};

fn main() -> sinew::Result<()> {
    let waist = Joint::ball_socket([0.0, 0.3, -0.14]).limited(0.5, 0.3);
    let mut spider = Rig::builder()
        .body(Body::builder("thorax").capsule([0.0, 0.3, -0.03], [0.0, 0.3, 0.06], 0.11))
        .body(Body::builder("abdomen").capsule([0.0, 0.34, -0.3], [0.0, 0.34, -0.38], 0.14).attach("thorax", waist));

    for (leg, degrees) in [30f32, 65.0, 100.0, 130.0, -30.0, -65.0, -100.0, -130.0].into_iter().enumerate() {
        let outward = Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z;
        let at = |distance: f32, height: f32| outward * distance + Vec3::Y * height;
        let (hip, knee, foot) = (at(0.12, 0.3), at(0.42, 0.48), at(0.68, 0.02));
        let thigh = Body::builder(format!("thigh_{leg}"))
            .capsule(hip.lerp(knee, 0.1), knee, 0.025)
            .attach("thorax", Joint::cone_twist(hip, knee - hip).limited(0.9, 0.3));
        let shin = Body::builder(format!("shin_{leg}"))
            .capsule(knee, foot, 0.02)
            .attach(format!("thigh_{leg}"), Joint::hinge(knee, Vec3::Y.cross(outward), -1.2, 1.0));
        spider = spider.body(thigh).body(shin);
    }

    // The mass is shared by volume, and each joint's gains follow from the load that it carries.
    print!("{}", spider.mass(12.0).build()?.to_toml());
    Ok(())
}
