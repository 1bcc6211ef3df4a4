//! What teaching adds to a decision.

use gavel_decision::learn::{Features, Head};
use gavel_decision::{Answer, Criteria, Question, Questions};
use gavel_engine::LAYOUT_VERSION;
use gavel_store::{Manifest, TaughtQuestion};

/// The heads of one model, matched to one round of questions.
pub(crate) struct Heads<'a> {
    reader: &'a Manifest,
    keeps_features: bool,
    /// For each question, its head and where each of the head's options is in the question.
    matched: Vec<Option<(&'a Head, Vec<usize>)>>,
}

impl<'a> Heads<'a> {
    /// `reader` runs the pass: it is `asked` itself, or the target that its router chose.
    pub fn new(
        asked: &'a Manifest,
        reader: &'a Manifest,
        questions: &Questions,
        keeps_features: bool,
    ) -> Self {
        let routed_to = asked.router.as_ref().map_or(&[][..], |_| &reader.taught);
        let usable: Vec<_> = (asked.taught.iter().chain(routed_to))
            .filter(|taught| is_current(taught, reader))
            .filter_map(|taught| Some((taught.head.as_ref()?, taught.parse()?)))
            .collect();
        let find = |question| {
            (usable.iter())
                .find_map(|(head, taught)| Some((*head, option_places(taught, question)?)))
        };
        Heads {
            reader,
            keeps_features,
            matched: questions.values().map(find).collect(),
        }
    }

    /// Leaves every answer to the base model, and keeps no features.
    pub fn none(reader: &'a Manifest, questions: &Questions) -> Self {
        Heads {
            reader,
            keeps_features: false,
            matched: vec![None; questions.len()],
        }
    }

    pub fn has_one_for(&self, index: usize) -> bool {
        self.matched.get(index).is_some_and(Option::is_some)
    }

    /// For each question, whether its rows must return their state vectors.
    pub fn needs_vectors(&self) -> Vec<bool> {
        let needs = |head: &Option<_>| self.keeps_features || head.is_some();
        self.matched.iter().map(needs).collect()
    }

    /// Puts the head's answer, if question number `index` has one, in place of the base model's.
    /// Returns the features if they were asked for.
    pub fn apply(
        &self,
        index: usize,
        question: &Question,
        answer: &mut Answer,
        features: impl FnOnce(String) -> Features,
    ) -> Option<Features> {
        let matched = self.matched.get(index)?.as_ref();
        let features = match self.keeps_features {
            true => features(stamp(self.reader, question)),
            false => matched.map(|_| features(String::new()))?,
        };
        if let Some((head, places)) = matched
            && let Some(taught) = head.probabilities(&features.reordered(places))
        {
            for (&place, probability) in places.iter().zip(taught) {
                answer.probabilities[place] = probability;
            }
        }
        self.keeps_features.then_some(features)
    }
}

/// Whether `reader` still computes the features that the head was fitted on. Another precision
/// moves them too little to matter.
pub(crate) fn is_current(taught: &TaughtQuestion, reader: &Manifest) -> bool {
    taught.basis.layout_version == LAYOUT_VERSION
        && taught.basis.wording == reader.wording
        && taught.basis.checkpoint == reader.checkpoint()
}

/// A hash of all that features depend on. If its spelling ever changes, they are computed anew.
pub(crate) fn stamp(reader: &Manifest, question: &Question) -> String {
    let (wording, calibration) = (&reader.wording, &reader.calibration);
    let question = (
        &question.instructions,
        &question.criteria,
        &question.option_order,
    );
    let reading = (LAYOUT_VERSION, wording, calibration, question);
    reader.stamp(&format!("{reading:?}"))
}

/// Where each option of `taught` is in `asked`, if the two are the same question. A choice may list
/// its options in any order, as some clients sort the keys of what they send.
pub fn option_places(taught: &Question, asked: &Question) -> Option<Vec<usize>> {
    if taught.instructions != asked.instructions {
        return None;
    }
    match (&taught.criteria, &asked.criteria) {
        (Criteria::Choice(taught), Criteria::Choice(asked))
        | (Criteria::Multi(taught), Criteria::Multi(asked))
            if taught.len() == asked.len() =>
        {
            let place = |option| asked.iter().position(|other| other == option);
            taught.iter().map(place).collect()
        }
        (ours, theirs) => (ours == theirs).then(|| (0..taught.option_count()).collect()),
    }
}
