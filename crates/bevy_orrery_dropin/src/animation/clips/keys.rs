//! Gets the keys of one of Bevy's curves, which has no way to ask for them.
//!
//! Its `Debug` text holds them, but is no promise. So that is only a hint: the keys count if our
//! sampler then agrees with the curve inside every span.

use std::fmt::{self, Write};

use bevy_animation::animation_curves::{AnimationCurve, WeightsCurveSample};
use bevy_orrery_animation::Interpolation::{self, CubicSpline, Linear, Step};
use bevy_orrery_animation::internals::sampling::{Curve, Curves, Kind};
use glam::{Quat, Vec3, Vec4};

/// What the text starts with, before the name of a curve's type.
const WRAPPERS: [&str; 2] = ["AnimatableCurve { curve: ", "WeightsCurve("];
const CONSTANT: &str = "ConstantCurve";
/// The types that Bevy's glTF loader makes, and `AnimatableKeyframeCurve`.
const TYPES: [(&str, Interpolation); 9] = [
    (CONSTANT, Step),
    ("SteppedKeyframeCurve", Step),
    ("WideSteppedKeyframeCurve", Step),
    ("AnimatableKeyframeCurve", Linear),
    ("UnevenSampleAutoCurve", Linear),
    ("WideLinearKeyframeCurve", Linear),
    ("CubicKeyframeCurve", CubicSpline),
    ("CubicRotationCurve", CubicSpline),
    ("WideCubicKeyframeCurve", CubicSpline),
];
/// Where in each span the keys are checked. Not the middle, where an easing can be even.
const PROBE: f32 = 0.37;
/// Off x86-64, or with fused multiply-add, the last bits of glam's sines are not ours.
const TOLERANCE: f32 = 1e-6;

/// The keys of a curve, in our form.
pub struct Keys {
    kind: Kind,
    interpolation: Interpolation,
    times: Vec<f32>,
    /// The values of each channel. Only morph weights fill more than one.
    channels: Vec<Vec<Vec4>>,
    /// How many numbers a value has.
    pub width: usize,
}

impl Keys {
    pub fn of(curve: &dyn AnimationCurve, kind: Kind) -> Option<Self> {
        let mut hint = Hint::default();
        // It fails once the hint has all that it needs.
        let _ = write!(hint, "{curve:?}");
        let (name, interpolation) = hint.curve_type()?;
        let times = if name == CONSTANT { vec![0.0] } else { hint.list("times: [")? };
        let is_sound = times.iter().all(|time| time.is_finite()) && times.is_sorted_by(f32::lt);
        if times.is_empty() || !is_sound {
            return None;
        }
        let (numbers, values) = if interpolation == CubicSpline {
            (hint.list("values: [")?, times.len() * 3)
        } else {
            let mut numbers = Vec::new();
            times.iter().try_for_each(|&time| sample(curve, time, &mut numbers))?;
            (numbers, times.len())
        };
        let width = numbers.len() / values;
        if width == 0 || numbers.len() != width * values {
            return None;
        }
        let channel =
            |index| numbers.chunks(width).map(|value| padded(&value[index * 4..])).collect();
        let channels = (0..width.div_ceil(4)).map(channel).collect();
        Some(Self { kind, interpolation, times, channels, width })
            .filter(|keys| keys.agree_with(curve))
    }

    /// One for each channel.
    pub fn curves(&self) -> impl Iterator<Item = Curve<'_>> {
        let Self { kind, interpolation, ref times, .. } = *self;
        self.channels.iter().map(move |values| Curve { kind, interpolation, times, values })
    }

    /// Never asks at a key, where Bevy's cubic morph weights panic.
    fn agree_with(&self, curve: &dyn AnimationCurve) -> bool {
        let ours = Curves::new(&self.curves().collect::<Vec<_>>());
        let channels: Vec<_> = (0..self.channels.len() as u32).collect();
        let (mut found, mut expected) = (vec![Vec4::ZERO; channels.len()], Vec::new());
        self.times.windows(2).all(|span| {
            let time = span[0] + (span[1] - span[0]) * PROBE;
            if time <= span[0] || time >= span[1] {
                return true;
            }
            ours.sample(time, &channels, &mut found);
            expected.clear();
            sample(curve, time, &mut expected).is_some()
                && expected.len() == self.width
                && expected.chunks(4).map(padded).zip(&found).all(|(expected, &found)| {
                    expected.abs_diff_eq(found, TOLERANCE * expected.abs().max_element().max(1.0))
                })
        })
    }
}

/// Appends the numbers of the curve's value at `time`.
fn sample(curve: &dyn AnimationCurve, time: f32, numbers: &mut Vec<f32>) -> Option<()> {
    let value = curve.sample_clamped(time);
    if let Some(vector) = value.downcast_ref::<Vec3>() {
        numbers.extend(vector.to_array());
    } else if let Some(rotation) = value.downcast_ref::<Quat>() {
        numbers.extend(rotation.to_array());
    } else {
        numbers.extend(&value.downcast_ref::<WeightsCurveSample>()?.0);
    }
    Some(())
}

/// The first four numbers, or all and then zeros.
fn padded(numbers: &[f32]) -> Vec4 {
    Vec4::from_array(std::array::from_fn(|lane| numbers.get(lane).copied().unwrap_or(0.0)))
}

/// A curve's `Debug` text. Numbers are slow to print, so it ends with the times unless it needs
/// tangents.
#[derive(Default)]
struct Hint(String);

impl Hint {
    fn curve_type(&self) -> Option<(&'static str, Interpolation)> {
        let text = WRAPPERS.iter().find_map(|wrapper| self.0.strip_prefix(wrapper))?;
        let (name, _) = text.split_once(" {")?;
        TYPES.into_iter().find(|&(known, _)| known == name)
    }

    /// The numbers of the list that starts with `opening`, whatever types hold them.
    fn list(&self, opening: &str) -> Option<Vec<f32>> {
        let (list, _) = self.0.split_once(opening)?.1.split_once(']')?;
        let number = |item: &str| item.rsplit('(').next()?.trim_matches([' ', ')']).parse().ok();
        list.split(',').map(number).collect()
    }
}

impl Write for Hint {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        let is_done = text == "]" && !matches!(self.curve_type(), Some((_, CubicSpline)));
        if is_done { Err(fmt::Error) } else { Ok(()) }
    }
}
