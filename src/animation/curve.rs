//! MMD's easing curves, four at a time.

use glam::Vec4;

use crate::model::Curve;

/// The eased weights of four curves at the time fraction `time`, from 0 to 1.
///
/// MMD halves its way to the curve parameter exactly twelve times. An exact solve misses its cameras.
#[inline]
pub fn ease(curves: &[Curve; 4], time: f32) -> Vec4 {
    let lanes = |point: fn(&Curve) -> u8| Vec4::from(curves.each_ref().map(|curve| f32::from(point(curve))));
    let (x1, y1, x2, y2) = (lanes(|c| c.x1), lanes(|c| c.y1), lanes(|c| c.x2), lanes(|c| c.y2));
    let (is_linear, time) = (x1.cmpeq(y1) & x2.cmpeq(y2), Vec4::splat(time));
    if is_linear.all() {
        return time;
    }
    let cubic = |first: Vec4, second: Vec4| {
        let (first, second) = (first * (3.0 / 127.0), second * (3.0 / 127.0));
        let (cubed, squared) = (first - second + 1.0, second - 2.0 * first);
        move |t: Vec4| (cubed * t + squared) * (t * t) + first * t
    };
    let x = cubic(x1, x2);
    let (mut parameter, mut step) = (Vec4::splat(0.5), Vec4::splat(0.25));
    for _ in 0..12 {
        // A parameter that is already right stays.
        let miss = time - x(parameter);
        parameter = Vec4::select(miss.abs().cmplt(Vec4::splat(1e-6)), parameter, parameter + step.copysign(miss));
        step *= 0.5;
    }
    Vec4::select(is_linear, time, cubic(y1, y2)(parameter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_lane_follows_its_own_curve() {
        // With x1 = 0 and x2 = 127 the x of parameter 1/4 is 5/32, and y is t^3 or 1 - (1-t)^3.
        let late = Curve { x1: 0, y1: 0, x2: 127, y2: 0 };
        let early = Curve { x1: 0, y1: 127, x2: 127, y2: 127 };
        let weights = ease(&[Curve::LINEAR, late, early, Curve::LINEAR], 5.0 / 32.0);
        assert!(weights.abs_diff_eq(Vec4::new(5.0 / 32.0, 1.0 / 64.0, 37.0 / 64.0, 5.0 / 32.0), 3e-4), "{weights}");
    }
}
