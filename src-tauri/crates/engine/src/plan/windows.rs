//! Cuts a long state into overlapping windows, so that a model reads all of it.

use std::ops::Range;

use crate::checkpoint::StateTokens;

/// A model misses one sentence in a much longer window, and the window is what gets highlighted.
const MOST_TOKENS: usize = 128;
/// The most that all windows of one request may add up to.
pub(super) const MAX_WINDOWED_TOKENS: usize = 1_000_000;

/// The tokens of each window, where a row has `room` for at least one. A state that fits is whole.
pub(super) fn of_state(text: &str, tokens: &StateTokens, room: usize) -> Vec<Range<usize>> {
    let (count, characters) = (tokens.ids.len(), Vec::from_iter(text.chars()));
    let size = if count <= room {
        room
    } else {
        room.min(MOST_TOKENS)
    };
    windows(count, size, |token| {
        tokens.starts_sentence(&characters, token)
    })
}

/// Windows of at most `size` of `count` tokens. Each overlaps the last by an eighth to a half, and
/// where it can, starts and ends at a token for which `starts_sentence` holds.
fn windows(
    count: usize,
    size: usize,
    starts_sentence: impl Fn(usize) -> bool,
) -> Vec<Range<usize>> {
    let last_break = |among: Range<usize>, otherwise| {
        among
            .rev()
            .find(|&at| starts_sentence(at))
            .unwrap_or(otherwise)
    };
    let (mut windows, mut start) = (Vec::new(), 0);
    while count - start > size {
        let end = last_break(start + size * 3 / 4 + 1..start + size + 1, start + size);
        windows.push(start..end);
        let length = end - start;
        start = last_break(end - length / 2..end - length / 8 + 1, end - length / 4);
    }
    windows.push(start..count);
    windows
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::windows;
    use crate::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn windows_overlap_and_cover_every_token(count in 0..3000_usize, size in 1..200_usize, sentence in 1..300_usize) {
            let windows = windows(count, size, |at| at % sentence == 0);
            prop_assert_eq!((windows[0].start, windows[windows.len() - 1].end), (0, count));
            prop_assert!(windows.iter().all(|window| window.len() <= size));
            prop_assert!(windows.len() <= 1 + 3 * count / size);
            for pair in windows.windows(2) {
                prop_assert!(pair[0].start < pair[1].start);
                prop_assert!(pair[1].start + pair[0].len() / 8 <= pair[0].end);
            }
        }
    }

    #[test]
    fn windows_keep_sentences_whole() {
        assert_eq!(
            windows(200, 100, |at| at % 30 == 0),
            [0..90, 60..150, 120..200]
        );
    }
}
