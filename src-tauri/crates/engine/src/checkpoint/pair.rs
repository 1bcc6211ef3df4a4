//! How a tokenizer joins two texts into one row, as its post-processor says.

/// What stands for each text in a template. No vocabulary has these ids.
pub(super) const FIRST: u32 = u32::MAX;
pub(super) const SECOND: u32 = u32::MAX - 1;

/// Special tokens, with [`FIRST`] and [`SECOND`] once each among them. Each has its token type.
pub(crate) struct PairTemplate(pub(super) Vec<(u32, u32)>);

#[derive(Default)]
pub(crate) struct Pair {
    pub ids: Vec<u32>,
    pub token_types: Vec<u32>,
    pub first_start: usize,
}

impl PairTemplate {
    pub fn special_tokens(&self) -> usize {
        self.0.len() - 2
    }

    pub fn join(&self, first: &[u32], second: &[u32]) -> Pair {
        let mut pair = Pair::default();
        for &(slot, token_type) in &self.0 {
            match slot {
                FIRST => {
                    pair.first_start = pair.ids.len();
                    pair.ids.extend(first);
                }
                SECOND => pair.ids.extend(second),
                special => pair.ids.push(special),
            }
            pair.token_types.resize(pair.ids.len(), token_type);
        }
        pair
    }
}
