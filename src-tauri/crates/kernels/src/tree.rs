//! Prompts that share their starts, as a tree written depth first. A token sees the tokens on its
//! path from the root.

use std::ops::Range;

/// A run of tokens with no branch in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub length: usize,
    /// Its place on a [`Path`].
    pub level: usize,
    /// It takes over the state at that place, instead of starting from a copy of the one below.
    pub continues: bool,
}

/// What a walk through the segments remembers of each branching that it will come back to.
#[derive(Default)]
pub struct Path<State>(Vec<State>);

impl<State: Clone + Default> Path<State> {
    /// The state that the tokens before `segment` left, for it to advance.
    pub fn enter(&mut self, segment: &Segment) -> &mut State {
        self.0
            .truncate(segment.level + usize::from(segment.continues));
        while self.0.len() <= segment.level {
            self.0.push(self.0.last().cloned().unwrap_or_default());
        }
        &mut self.0[segment.level]
    }
}

/// Each segment with its tokens.
pub fn spans(segments: &[Segment]) -> impl Iterator<Item = (&Segment, Range<usize>)> {
    segments.iter().scan(0, |end, segment| {
        *end += segment.length;
        Some((segment, *end - segment.length..*end))
    })
}
