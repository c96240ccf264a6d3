//! Matching a motion's track names to a model's bones and morphs.

use std::collections::HashMap;

use crate::model::TrackName;

/// Which of a motion's tracks found something to move. Tracks that only hold the rest pose are not counted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Binding {
    pub bound_bones: usize,
    pub unbound_bones: Vec<String>,
    pub bound_morphs: usize,
    pub unbound_morphs: Vec<String>,
    /// Tracks whose name fits several bones or morphs. Each moves the first of them.
    pub ambiguous: Vec<String>,
}

impl Binding {
    /// What a user should be told, in a line each.
    pub fn warnings(&self, model: &str) -> impl Iterator<Item = String> {
        let (bones, morphs) =
            ((self.bound_bones, self.unbound_bones.len()), (self.bound_morphs, self.unbound_morphs.len()));
        // Every model lacks some of a dance's morphs, so those count only where they are all that it has.
        let (bound, unbound) = if bones == (0, 0) { morphs } else { bones };
        let misfit = (unbound > bound).then(|| {
            format!(
                "only {bound} of its {} tracks fit {model}; `odori inspect` with both files lists the others",
                bound + unbound
            )
        });
        let names = self.ambiguous.join(", ");
        misfit
            .into_iter()
            .chain((!names.is_empty()).then(|| format!("{model} has several of {names}; each track moves the first")))
    }
}

#[derive(Clone, Copy)]
pub struct Match {
    pub index: usize,
    pub is_ambiguous: bool,
}

/// The names of a model's bones or morphs.
pub struct Names<'a> {
    whole: HashMap<&'a str, Match>,
    /// As a VMD stores them.
    cut: HashMap<Vec<u8>, Match>,
    english: HashMap<&'a str, Match>,
}

impl<'a> Names<'a> {
    /// Takes each Japanese name with its English one, and the bytes that a VMD has for a name.
    pub fn new(names: impl Iterator<Item = (&'a str, &'a str)>, width: usize) -> Self {
        fn add<K: Eq + std::hash::Hash>(map: &mut HashMap<K, Match>, key: K, index: usize) {
            map.entry(key)
                .and_modify(|first| first.is_ambiguous = true)
                .or_insert(Match { index, is_ambiguous: false });
        }
        let mut table = Self { whole: HashMap::new(), cut: HashMap::new(), english: HashMap::new() };
        for (index, (name, english)) in names.enumerate() {
            add(&mut table.whole, name, index);
            add(&mut table.cut, stored(name).take(width).collect(), index);
            add(&mut table.english, english, index);
        }
        table.english.remove("");
        table
    }

    pub fn find(&self, name: &TrackName) -> Option<Match> {
        let text = name.text.as_str();
        let cut = || self.cut.get(&name.stored).filter(|_| !name.stored.is_empty());
        self.whole.get(text).or_else(cut).or_else(|| self.english.get(text)).copied()
    }
}

/// Shift-JIS, with the question mark that Windows writes for a character that it lacks.
fn stored(name: &str) -> impl Iterator<Item = u8> {
    name.chars()
        .flat_map(|character| match encoding_rs::SHIFT_JIS.encode(character.encode_utf8(&mut [0; 4])) {
            (_, _, true) => [Some(b'?'), None],
            (bytes, ..) => [bytes.first().copied(), bytes.get(1).copied()],
        })
        .flatten()
}
