//! Answering one text: a first look without the NLI model, and the answer once that has spoken.

use std::collections::HashMap;

use super::Vectors;
use super::letters::{LetterIndex, Pieces};
use super::regression::Regression;
use super::syllabus::fingerprint;
use super::weights::{
    self, APPLIES, CHOICE, FITS, OPEN_CHOICE, SCALE, SHORTLIST, Signals, Weights,
};
use crate::learn::softmax;
use crate::{Answer, ChoiceOption, Criteria, NoulCriteria, Question, QuestionType};

/// How far a text that is itself an example gets that example's answer.
const TRUST_IN_AN_EXAMPLE: f32 = 0.99;

/// What one question has learned from its options and examples.
pub struct Learner {
    pub(super) question: Question,
    pub(super) regression: Regression,
    /// Of each option but `otherwise`, like `option_letters`. A noul or a score has none.
    pub(super) option_vectors: Vec<Vectors>,
    pub(super) option_letters: LetterIndex,
    /// The examples of each option.
    pub(super) by_option: Vec<Vec<Vectors>>,
    /// By [`fingerprint`].
    pub(super) answers: HashMap<String, Vec<usize>>,
    pub(super) wants_inner: bool,
}

/// One text under one question.
pub struct Look<'a> {
    learner: &'a Learner,
    /// Each option but `otherwise`, likeliest first for a choice or a multi.
    options: Vec<(usize, Signals)>,
    known: Option<&'a [usize]>,
}

impl Learner {
    /// Its different examples.
    pub fn examples(&self) -> usize {
        self.answers.len()
    }

    /// False if only an NLI model can answer it, which a sentence encoder need not precede.
    pub fn reads_vectors(&self) -> bool {
        !self.option_vectors.is_empty() || self.examples() > 0
    }

    /// Whether a text needs its [`Vectors::inner`], where there is an NLI model.
    pub fn wants_inner(&self) -> bool {
        self.wants_inner
    }

    /// `text` is the state's [words](super::words_of).
    pub fn look(&self, text: &str, vectors: &Vectors) -> Look<'_> {
        let pieces = Pieces::of(text);
        let predicted = self.regression.predict(vectors, &pieces);
        let mut cosines = self.option_vectors.iter().map(|it| it.cosine(vectors));
        let mut letters = self.option_letters.shares_in(&pieces);
        let is_scale = self.option_vectors.is_empty();
        let signals = |option: usize| {
            let examples = &self.by_option[option];
            let near = examples.iter().take_while(|_| is_scale);
            let near = near.map(|example| weights::nearness(example.cosine(vectors)));
            let signals = Signals {
                cosine: cosines.next().map_or(0.0, f64::from),
                letters: letters.next().map_or(0.0, f64::from),
                regression: predicted[option],
                frequency: (examples.len() as f64).ln_1p(),
                nearest: near.fold(0.0, f64::max),
                bias: 1.0,
                ..Signals::default()
            };
            (option, signals)
        };
        let mut options = Vec::from_iter(self.question.rivals().into_iter().map(signals));
        if !is_scale {
            for (_, signals) in &mut options {
                signals.entailment = weights::entailment_from(signals.cosine);
            }
            let logit = |(_, signals): &(_, Signals)| self.logit(self.weights(), signals);
            options.sort_by(|a, b| logit(b).total_cmp(&logit(a)));
        }
        let known = (self.examples() > 0).then(|| self.answers.get(&fingerprint(text)));
        Look {
            learner: self,
            known: known.flatten().map(Vec::as_slice),
            options,
        }
    }

    fn weights(&self) -> &'static Weights {
        match self.question.kind() {
            QuestionType::Choice if self.question.otherwise.is_some() => &OPEN_CHOICE,
            QuestionType::Choice => &CHOICE,
            QuestionType::Multi => &APPLIES,
            QuestionType::Noul | QuestionType::Score => &SCALE,
        }
    }

    fn logit(&self, weights: &Weights, signals: &Signals) -> f64 {
        weights.logit(signals, self.examples(), self.question.option_count())
    }
}

impl Look<'_> {
    /// What the NLI model is to judge, each as the instructions of a noul.
    pub fn claims(&self) -> Vec<String> {
        let question = &self.learner.question;
        let instructions = question.instructions.to_text();
        let answer = |option: &str| format!("The answer to \"{instructions}\" is: {option}");
        let leading = |most| (self.options.iter().take(most)).map(|it| &question.options()[it.0]);
        match &question.criteria {
            Criteria::Choice(_) => {
                // The inner vector takes one claim's row, so examples add no row.
                let most = SHORTLIST - usize::from(self.learner.wants_inner);
                leading(most).map(|it| answer(&it.wording())).collect()
            }
            Criteria::Multi(_) => leading(2 * SHORTLIST).map(ChoiceOption::as_topic).collect(),
            Criteria::Score(levels) => levels.iter().map(|it| answer(&it.to_text())).collect(),
            Criteria::Noul(NoulCriteria {
                when_false: Some(no),
                when_true: Some(yes),
                ..
            }) => vec![no.to_text().into(), yes.to_text().into()],
            Criteria::Noul(_) => vec![instructions.to_string()],
        }
    }

    /// With the evidence for its best option, which compares between texts.
    ///
    /// `odds` are the NLI model's log-odds for [`Self::claims`], or none if there is no such model.
    pub fn answer(mut self, odds: &[f32]) -> (Answer, f32) {
        self.take_in(Vec::from_iter(odds.iter().copied().map(f64::from)));
        let (learner, question) = (self.learner, &self.learner.question);
        let logits = (self.options.iter()).map(|(_, it)| learner.logit(learner.weights(), it));
        let logits = Vec::from_iter(logits);
        let leader = (0..logits.len()).max_by(|&a, &b| logits[a].total_cmp(&logits[b]));
        let leader = leader.unwrap_or_default();
        let shares = match question.kind() {
            QuestionType::Multi => logits.iter().copied().map(sigmoid).collect(),
            _ => softmax(&logits),
        };
        let mut shares = Vec::from_iter(self.options.iter().map(|it| it.0).zip(shares));
        shares.sort_by_key(|it| it.0);
        let mut probabilities = question.with_otherwise(
            &Vec::from_iter(shares.iter().map(|it| it.1 as f32)),
            learner.logit(&FITS, &self.options[leader].1) as f32,
        );
        if let Some(known) = self.known {
            for (option, probability) in probabilities.iter_mut().enumerate() {
                *probability +=
                    TRUST_IN_AN_EXAMPLE * (f32::from(known.contains(&option)) - *probability);
            }
        }
        let answer = Answer {
            kind: question.kind(),
            probabilities,
            act_probability: None,
        };
        (answer, logits[leader] as f32)
    }

    fn take_in(&mut self, odds: Vec<f64>) {
        let kind = self.learner.question.kind();
        let odds = match (kind, &odds[..]) {
            (_, []) => return,
            (QuestionType::Noul, &[yes]) => vec![-yes, yes],
            _ => odds,
        };
        // An option that missed the shortlist does no better than any on it.
        let least = odds.iter().copied().fold(f64::INFINITY, f64::min);
        for (place, (_, signals)) in self.options.iter_mut().enumerate() {
            signals.entailment = odds.get(place).copied().unwrap_or(least);
        }
        if kind == QuestionType::Score {
            // Half the log-odds are what an NLI model's own answer goes by.
            let shares = softmax(&Vec::from_iter(odds.iter().map(|odds| odds / 2.0)));
            let expected: f64 = (0..)
                .zip(shares)
                .map(|(level, p)| f64::from(level) * p)
                .sum();
            for (level, signals) in &mut self.options {
                signals.order = -(*level as f64 - expected).powi(2) / 2.0;
            }
        }
    }
}

fn sigmoid(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}
