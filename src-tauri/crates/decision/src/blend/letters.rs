//! How alike texts are in spelling, which knows the names, codes and typos that no encoder has met.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// The start of a long text says what it is about, and its end only adds noise.
const MOST_CHARACTERS: usize = 1_000;

/// A text's runs of three and four letters, its words, and its pairs of words, each hashed and once.
pub(super) struct Pieces(Vec<u64>);

/// Some texts' pieces, weighted by how rare each is among them (TF-IDF).
pub(super) struct LetterIndex {
    /// The texts that have each piece.
    holders: HashMap<u64, Vec<u32>>,
    /// Each text's length as a vector.
    lengths: Vec<f32>,
}

impl Pieces {
    pub fn of(text: &str) -> Self {
        let (mut words, mut is_in_word) = (Vec::<Vec<char>>::new(), false);
        for letter in (text.chars().take(MOST_CHARACTERS)).flat_map(char::to_lowercase) {
            match words.last_mut() {
                Some(word) if is_in_word && letter.is_alphanumeric() => word.push(letter),
                _ if letter.is_whitespace() || letter == '_' => {}
                _ => words.push(vec![letter]),
            }
            is_in_word = letter.is_alphanumeric();
        }
        let mut pieces = Vec::from_iter(words.windows(2).map(hash));
        for word in &words {
            let spaced = [&[' '], &word[..], &[' ']].concat();
            pieces.extend(spaced.windows(3).chain(spaced.windows(4)).map(hash));
            pieces.push(hash((word, "whole")));
        }
        pieces.sort_unstable();
        pieces.dedup();
        Pieces(pieces)
    }
}

fn hash(piece: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(piece)
}

impl LetterIndex {
    pub fn new(texts: &[&Pieces]) -> Self {
        let mut index = LetterIndex {
            holders: HashMap::new(),
            lengths: vec![0.0; texts.len()],
        };
        for (place, text) in (0..).zip(texts) {
            for &piece in &text.0 {
                index.holders.entry(piece).or_default().push(place);
            }
        }
        index.lengths = Vec::from_iter(texts.iter().map(|text| index.overlaps(text).1.sqrt()));
        index
    }

    /// With each of its texts.
    pub fn cosines(&self, text: &Pieces) -> impl Iterator<Item = f32> {
        let (overlaps, square) = self.overlaps(text);
        let pairs = overlaps.into_iter().zip(&self.lengths);
        pairs.map(move |(overlap, length)| overlap / (length * square.sqrt()).max(1.0))
    }

    /// The share of each of its texts that `text` holds, however much else that says.
    pub fn shares_in(&self, text: &Pieces) -> impl Iterator<Item = f32> {
        let pairs = self.overlaps(text).0.into_iter().zip(&self.lengths);
        pairs.map(|(overlap, length)| overlap / length.powi(2).max(1.0))
    }

    /// The dot product of `text` with each of its texts, and with itself.
    fn overlaps(&self, text: &Pieces) -> (Vec<f32>, f32) {
        let (mut overlaps, mut square) = (vec![0.0; self.lengths.len()], 0.0);
        for piece in &text.0 {
            let holders = self.holders.get(piece).map_or(&[][..], Vec::as_slice);
            let rarity = (1 + overlaps.len()) as f32 / (1 + holders.len()) as f32;
            let weight = (1.0 + rarity.ln()).powi(2);
            square += weight;
            (holders.iter()).for_each(|&holder| overlaps[holder as usize] += weight);
        }
        (overlaps, square)
    }
}
