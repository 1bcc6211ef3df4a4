//! Scores options by their own words, as if the model had to write one of them.
//!
//! Only the places where the options part are scored, each among the tokens that some option
//! goes on with. So length costs an option nothing, and the chances of all add up to 1.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    layout::{Readout, readout::Pick},
    row::tree::Tree,
};

/// `options` holds each one's spellings. `enders` are the tokens that may close an answer, which
/// count for a spelling that is the start of another.
pub(super) fn readouts(
    tree: &mut Tree,
    prompt: &[u32],
    options: &[Vec<Vec<u32>>],
    enders: &[u32],
) -> Vec<Readout> {
    let mut nexts: BTreeMap<&[u32], BTreeSet<Option<u32>>> = BTreeMap::new();
    for (written, next) in options.iter().flatten().flat_map(|it| steps(it)) {
        nexts.entry(written).or_default().insert(next);
    }
    nexts.retain(|written, nexts| written.is_empty() || nexts.len() > 1);

    let mut picks = BTreeMap::new();
    for (written, nexts) in nexts {
        let mut labels: Vec<u32> = nexts.iter().flatten().copied().collect();
        let going_on = labels.len();
        if nexts.contains(&None) {
            labels.extend(enders.iter().filter(|&&it| !nexts.contains(&Some(it))));
        }
        let first = tree.add(&[prompt, written].concat(), &labels);
        let among = first..first + labels.len();
        let tokens = (first..).zip(&labels[..going_on]);
        let tokens = tokens.map(|(at, &token)| (Some(token), at..at + 1));
        for (next, chosen) in tokens.chain([(None, first + going_on..among.end)]) {
            let among = among.clone();
            picks.insert((written, next), Pick { among, chosen });
        }
    }
    let path = |spelling: &Vec<u32>| {
        let scored = steps(spelling).filter_map(|step| picks.get(&step));
        scored.cloned().collect()
    };
    let readout = |spellings: &Vec<Vec<u32>>| Readout::Paths {
        paths: spellings.iter().map(path).collect(),
        temperature: 1.0,
    };
    options.iter().map(readout).collect()
}

/// Each start of a spelling, with the token after it.
fn steps(spelling: &[u32]) -> impl Iterator<Item = (&[u32], Option<u32>)> {
    (0..=spelling.len()).map(|end| (&spelling[..end], spelling.get(end).copied()))
}

#[cfg(test)]
mod tests {
    use proptest::{
        collection::{btree_set, vec},
        prelude::*,
    };

    use super::*;
    use crate::{row::RowOutput, seeded};

    /// `logit` is given a label's number and its token.
    fn chances(options: Vec<Vec<u32>>, logit: impl Fn(usize, u32) -> f32) -> Vec<f32> {
        let (mut tree, options) = (Tree::new(), options.into_iter().map(|it| vec![it]));
        let readouts = readouts(&mut tree, &[7], &options.collect::<Vec<_>>(), &[9]);
        let row = tree.into_row(Default::default());
        let labels = row.tree().unwrap().labels.iter().copied().enumerate();
        let outputs = [RowOutput {
            logits: labels.map(|(at, (_, token))| logit(at, token)).collect(),
            ..RowOutput::default()
        }];
        readouts.iter().map(|it| it.read(&outputs).exp()).collect()
    }

    #[test]
    fn length_is_free_and_a_shared_start_is_divided() {
        // Tokens 1 and 2 are equally likely, and the end, 9, is three times as likely as either.
        let logit = |_, token| if token == 9 { 3.0_f32.ln() } else { 0.0 };
        let found = chances(vec![vec![1, 5, 5, 5], vec![2], vec![2, 1]], logit);
        for (found, expected) in found.into_iter().zip([0.5, 0.375, 0.125]) {
            assert!((found - expected).abs() < 1e-6, "{found} for {expected}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn chances_add_up_to_one(options in btree_set(vec(0..3_u32, 0..5), 1..12), logits in vec(-9.0..9.0_f32, 64)) {
            let total: f32 = chances(options.into_iter().collect(), |at, _| logits[at]).iter().sum();
            prop_assert!((total - 1.0).abs() < 1e-4);
        }
    }
}
