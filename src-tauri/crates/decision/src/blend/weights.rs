//! Every constant that weighs one signal against another.
//!
//! They were fitted by log loss over many tasks at once, and no question changes them but by its
//! type and its number of examples.

use super::regression::Kernel;
use crate::{Question, QuestionType};

/// What is known of one option for one text. A logit is the dot product of these and their weights.
#[derive(Clone, Copy, Default)]
pub(super) struct Signals {
    /// The NLI model's log-odds that the text supports the option.
    pub entailment: f64,
    /// Minus half the square of a level's distance from the level that the NLI model expects.
    pub order: f64,
    /// Between the text and the option's wording.
    pub cosine: f64,
    /// The share of the option's letters that the text holds.
    pub letters: f64,
    pub regression: f64,
    /// The logarithm of one more than the option's examples.
    pub frequency: f64,
    /// From 0 to 1: how nearly the text says what one of the option's examples says.
    pub nearest: f64,
    /// Always 1.
    pub bias: f64,
}

/// The weights with no examples, and those that they approach with many.
pub(super) struct Weights {
    none: Signals,
    many: Signals,
    /// With this many examples they are halfway there: a number, and more for each option.
    halfway: (f64, f64),
}

const ZERO: Signals = Signals {
    entailment: 0.0,
    order: 0.0,
    cosine: 0.0,
    letters: 0.0,
    regression: 0.0,
    frequency: 0.0,
    nearest: 0.0,
    bias: 0.0,
};

/// Among a choice's options. Its regression overrates common options, which `frequency` takes back.
pub(super) const CHOICE: Weights = Weights {
    none: Signals {
        entailment: 0.4,
        cosine: 6.0,
        letters: 1.8,
        regression: 6.5,
        ..ZERO
    },
    many: Signals {
        entailment: 0.39,
        cosine: 3.1,
        regression: 13.8,
        frequency: -1.3,
        ..ZERO
    },
    halfway: (3.0, 0.0),
};

/// The same, where the regression has no intercept and so overrates them less.
pub(super) const OPEN_CHOICE: Weights = Weights {
    many: Signals {
        frequency: -0.5,
        ..CHOICE.many
    },
    ..CHOICE
};

/// Whether a choice's leading option fits at all, or `otherwise` wins.
pub(super) const FITS: Weights = Weights {
    none: Signals {
        entailment: 0.34,
        letters: 1.4,
        regression: 7.5,
        bias: 1.35,
        ..ZERO
    },
    many: Signals {
        entailment: 0.34,
        regression: 8.5,
        bias: -0.9,
        ..ZERO
    },
    halfway: (0.0, 1.0),
};

/// Whether one option of a multi applies.
pub(super) const APPLIES: Weights = Weights {
    none: Signals {
        entailment: 0.45,
        letters: 1.0,
        regression: 15.0,
        bias: 0.9,
        ..ZERO
    },
    many: Signals {
        entailment: 0.45,
        regression: 13.5,
        bias: -2.3,
        ..ZERO
    },
    halfway: (0.0, 1.0),
};

/// Between no and yes, or among levels.
pub(super) const SCALE: Weights = Weights {
    none: Signals {
        entailment: 0.21,
        order: 0.73,
        nearest: 3.0,
        ..ZERO
    },
    many: Signals {
        entailment: 0.21,
        order: 0.73,
        regression: 10.0,
        frequency: 1.0,
        ..ZERO
    },
    halfway: (0.0, 7.0),
};

/// The share of the NLI model's log-odds that a yes or no keeps. Its entailment counts for yes and against no.
pub(super) const SOFTENING: f64 = 2.0 * SCALE.none.entailment;
/// With this many examples for each option, what is said of its wording counts 71% as much.
const EXAMPLES_WORTH_THE_WORDING: f64 = 14.0;
/// What an example teaches of the level beside its own.
pub(super) const NEIGHBOURING_LEVEL: f64 = 0.45;
/// How much of each option's share of the examples is taken off a scale's targets. Corrections are
/// often all of one answer, which must not become the answer to everything.
pub(super) const SCALE_CENTRING: f64 = 0.8;
/// The NLI model judges this many of a choice's options, and twice as many of a multi's.
pub(super) const SHORTLIST: usize = 7;

/// Stands in for an NLI model's log-odds where there is none.
pub(super) fn entailment_from(cosine: f64) -> f64 {
    16.0 * cosine - 6.0
}

pub(super) fn nearness(cosine: f32) -> f64 {
    (5.0 * f64::from(cosine - 1.0)).exp()
}

pub(super) fn kernel(question: &Question) -> Kernel {
    let (meaning, letters, inner, intercept) = match question.kind() {
        QuestionType::Noul | QuestionType::Score => (0.3, 0.2, 0.5, 0.1),
        QuestionType::Choice if question.otherwise.is_none() => (0.3, 0.45, 0.25, 0.1),
        // With no intercept, a text that is like nothing known is predicted to be nothing.
        QuestionType::Choice | QuestionType::Multi => (0.4, 0.6, 0.0, 0.0),
    };
    Kernel {
        meaning,
        letters,
        inner,
        intercept,
    }
}

impl Weights {
    pub fn logit(&self, signals: &Signals, examples: usize, options: usize) -> f64 {
        let (examples, options) = (examples as f64, options as f64);
        let learned = examples / (examples + self.halfway.0 + self.halfway.1 * options);
        let wording = (1.0 + examples / options / EXAMPLES_WORTH_THE_WORDING).powf(-0.5);
        let weigh = |by: &Signals| {
            let of_wording = by.entailment * signals.entailment
                + by.order * signals.order
                + by.cosine * signals.cosine;
            wording * of_wording
                + by.letters * signals.letters
                + by.regression * signals.regression
                + by.frequency * signals.frequency
                + by.nearest * signals.nearest
                + by.bias * signals.bias
        };
        (1.0 - learned) * weigh(&self.none) + learned * weigh(&self.many)
    }
}
