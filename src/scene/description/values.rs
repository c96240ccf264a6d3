//! The values of a scene file. Each checks itself while it is read, so that an error can give its line.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use glam::{Vec2, Vec3, Vec4};
use serde::de::value::{F64Deserializer, I64Deserializer, SeqAccessDeserializer};
use serde::de::{self, DeserializeOwned, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::model::{Key, limits};

/// A number from `LOW` to `HIGH`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f32")]
pub struct Number<const LOW: i32 = -1_000_000, const HIGH: i32 = 1_000_000>(pub f32);

pub type Fraction = Number<0, 1>;
pub type Positive = Number<0, 1_000_000>;
pub type FrameTime = Number<0, { limits::FRAMES as i32 }>;

impl<const LOW: i32, const HIGH: i32> TryFrom<f32> for Number<LOW, HIGH> {
    type Error = String;

    fn try_from(value: f32) -> Result<Self, String> {
        let fits = (LOW as f32..=HIGH as f32).contains(&value);
        fits.then_some(Self(value)).ok_or_else(|| format!("{value} is out of range: expected {LOW} to {HIGH}"))
    }
}

/// A whole number up to `HIGH`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct Count<const HIGH: u32>(pub u32);

pub type FrameNumber = Count<{ limits::FRAMES }>;

impl<const HIGH: u32> TryFrom<i64> for Count<HIGH> {
    type Error = String;

    fn try_from(value: i64) -> Result<Self, String> {
        let count = u32::try_from(value).ok().filter(|&count| count <= HIGH);
        count.map(Self).ok_or_else(|| format!("{value} is out of range: expected 0 to {HIGH}"))
    }
}

/// A list of exactly as many numbers as `V` has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Vector<V>(pub V);

impl<'de, V: bytemuck::Pod> Deserialize<'de> for Vector<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let numbers: Vec<f32> = Vec::<Number>::deserialize(deserializer)?.iter().map(|number| number.0).collect();
        let wrong_length =
            |_| de::Error::custom(format!("expected {} numbers, found {}", size_of::<V>() / 4, numbers.len()));
        bytemuck::try_pod_read_unaligned(bytemuck::cast_slice(&numbers)).map(Self).map_err(wrong_length)
    }
}

/// `#rrggbb`, or `transparent`. Alpha is premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Colour(pub Vec4);

impl FromStr for Colour {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.trim().trim_start_matches('#');
        match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
            _ if digits.eq_ignore_ascii_case("transparent") => Ok(Self(Vec4::ZERO)),
            Ok([_, r, g, b]) if digits.len() == 6 && !digits.starts_with('+') => {
                Ok(Self(Vec4::from([r, g, b, 255].map(f32::from)) / 255.0))
            }
            _ => Err(format!("\"{text}\" is no colour: expected \"#rrggbb\" or \"transparent\"")),
        }
    }
}

impl TryFrom<String> for Colour {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Colour> for String {
    fn from(Colour(colour): Colour) -> Self {
        let [r, g, b, alpha] = (colour * 255.0).round().to_array().map(|channel| channel as u8);
        if alpha == 0 { "transparent".into() } else { format!("#{r:02x}{g:02x}{b:02x}") }
    }
}

/// A value that can be keyed over time.
pub trait Animated: Copy + DeserializeOwned + Serialize {
    type Plain;
    fn blend(self, next: Self, weight: f32) -> Self::Plain;
}

macro_rules! animated {
    ($([$($generics:tt)*] $wrapper:ty => $plain:ty),*) => {$(
        impl<$($generics)*> Animated for $wrapper {
            type Plain = $plain;
            fn blend(self, next: Self, weight: f32) -> $plain {
                self.0 + (next.0 - self.0) * weight
            }
        }
    )*};
}
animated!([const L: i32, const H: i32] Number<L, H> => f32, [] Vector<Vec2> => Vec2, [] Vector<Vec3> => Vec3, [] Colour => Vec4);

impl Animated for bool {
    type Plain = bool;
    fn blend(self, _: Self, _: f32) -> bool {
        self
    }
}

/// How a keyed value gets from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ease {
    #[default]
    Linear,
    Smooth,
    /// Fast, then slow.
    Out,
    Step,
}

/// One value, or a table from frames to values such as `{ 0 = 0.0, 30 = 1.0, ease = "smooth" }`.
#[derive(Clone, Debug, PartialEq)]
pub struct Keyed<T> {
    /// Sorted, and never empty.
    keys: Vec<Key<T>>,
    ease: Ease,
}

impl<T> From<T> for Keyed<T> {
    fn from(value: T) -> Self {
        Self { keys: vec![Key { frame: 0, value }], ease: Ease::Linear }
    }
}

impl<T: Default> Default for Keyed<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T: Animated> Keyed<T> {
    /// Adds a key, or replaces the one on that frame.
    pub fn with(mut self, frame: u32, value: T) -> Self {
        crate::animation::merge_keys(&mut self.keys, &[Key { frame, value }]);
        self
    }

    pub fn eased(self, ease: Ease) -> Self {
        Self { ease, ..self }
    }

    pub fn at(&self, frame: f64) -> T::Plain {
        let (from, to) = crate::animation::around(&self.keys, frame).unwrap_or((&self.keys[0], None));
        let (to, t) = to.unwrap_or((from, 0.0));
        let weight = match self.ease {
            Ease::Linear => t,
            Ease::Smooth => t * t * (3.0 - 2.0 * t),
            Ease::Out => 1.0 - (1.0 - t).powi(3),
            Ease::Step => 0.0,
        };
        from.value.blend(to.value, weight)
    }

    pub fn values(&self) -> impl Iterator<Item = T> {
        self.keys.iter().map(|key| key.value)
    }

    pub fn last_frame(&self) -> u32 {
        self.keys[self.keys.len() - 1].frame
    }
}

impl<T: Serialize> Serialize for Keyed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let [only] = &self.keys[..] {
            return only.value.serialize(serializer);
        }
        let mut map = serializer.serialize_map(None)?;
        self.keys.iter().try_for_each(|key| map.serialize_entry(&key.frame.to_string(), &key.value))?;
        map.serialize_entry("ease", &self.ease)?;
        map.end()
    }
}

impl<'de, T: Animated> Deserialize<'de> for Keyed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(KeyedVisitor(PhantomData))
    }
}

struct KeyedVisitor<T>(PhantomData<T>);

impl<'de, T: Animated> Visitor<'de> for KeyedVisitor<T> {
    type Value = Keyed<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value, or keys such as { 0 = ..., 30 = ... }")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Keyed<T>, E> {
        T::deserialize(value.into_deserializer()).map(Keyed::from)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Keyed<T>, E> {
        T::deserialize(I64Deserializer::new(value)).map(Keyed::from)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Keyed<T>, E> {
        T::deserialize(F64Deserializer::new(value)).map(Keyed::from)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Keyed<T>, E> {
        T::deserialize(value.into_deserializer()).map(Keyed::from)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, values: A) -> Result<Keyed<T>, A::Error> {
        T::deserialize(SeqAccessDeserializer::new(values)).map(Keyed::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Keyed<T>, A::Error> {
        let mut keyed = Keyed { keys: Vec::new(), ease: Ease::Linear };
        while let Some(key) = map.next_key::<String>()? {
            match key.trim().parse() {
                Ok(frame @ ..=limits::FRAMES) => keyed.keys.push(Key { frame, value: map.next_value()? }),
                _ if key == "ease" => keyed.ease = map.next_value()?,
                _ => {
                    return Err(de::Error::custom(format!(
                        "`{key}` is neither `ease` nor a whole frame from 0 to {}",
                        limits::FRAMES
                    )));
                }
            }
        }
        Key::put_in_order(&mut keyed.keys);
        if keyed.keys.is_empty() {
            Err(de::Error::custom("expected at least one key, such as { 0 = ... }"))
        } else {
            Ok(keyed)
        }
    }
}

/// A name or a path that refers to something else, with its place in the file for when that is missing.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Reference<T> {
    pub target: T,
    /// In bytes. `None` if it came from the command line.
    #[serde(skip)]
    pub offset: Option<usize>,
}

impl<T> From<T> for Reference<T> {
    fn from(target: T) -> Self {
        Self { target, offset: None }
    }
}

impl<T: PartialEq> PartialEq for Reference<T> {
    fn eq(&self, other: &Self) -> bool {
        self.target == other.target
    }
}

impl<T: Eq> Eq for Reference<T> {}

impl<T: Ord> PartialOrd for Reference<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Ord> Ord for Reference<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.target.cmp(&other.target)
    }
}

impl<'de, T: From<String>> Deserialize<'de> for Reference<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = toml::Spanned::<String>::deserialize(deserializer)?;
        Ok(Self { target: text.get_ref().trim().to_owned().into(), offset: Some(text.span().start) })
    }
}
