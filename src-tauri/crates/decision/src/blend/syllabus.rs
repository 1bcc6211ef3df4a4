//! A question with its examples, and the fit that learns from them.

use std::sync::Arc;

use indexmap::IndexMap;

use super::letters::{LetterIndex, Pieces};
use super::look::Learner;
use super::regression::{Labelled, Regression};
use super::weights::{NEIGHBOURING_LEVEL, SCALE_CENTRING, kernel};
use super::{Vectors, dot, start_of, words_of};
use crate::learn::matrix::add_scaled;
use crate::{Example, Examples, Question, QuestionType};

pub struct Syllabus {
    question: Question,
    /// By [`fingerprint`]: each text, with the options of the last example that had it.
    examples: IndexMap<String, (String, Vec<usize>)>,
    /// Each option but `otherwise`, bare and in a sentence.
    wordings: Vec<[String; 2]>,
}

/// Texts that differ only in case and spacing are one.
pub(super) fn fingerprint(text: &str) -> String {
    Vec::from_iter(text.to_lowercase().split_whitespace()).join(" ")
}

impl Syllabus {
    /// `examples` stand in for the question's own.
    pub fn new(question: &Question, examples: impl Iterator<Item = Example>) -> Self {
        let fits = |it: &Example| it.options.iter().all(|&at| at < question.option_count());
        let examples = examples.filter(fits).map(|example| {
            let text = words_of(&example.state);
            (
                fingerprint(&text),
                (start_of(&text).to_owned(), example.options),
            )
        });
        let mut examples = IndexMap::<_, _>::from_iter(examples);
        examples.sort_by(|_, a, _, b| a.1.cmp(&b.1));
        let rivals = question.rivals().into_iter();
        let wordings = rivals
            .filter_map(|at| question.options().get(at))
            .map(|option| {
                let wording = start_of(&option.wording()).to_owned();
                [format!("This text is about {wording}."), wording]
            });
        Syllabus {
            wordings: wordings.collect(),
            question: Question {
                examples: Examples::default(),
                ..question.clone()
            },
            examples,
        }
    }

    /// All that the sentence encoders must read.
    pub fn texts(&self) -> Vec<&str> {
        let examples = self.examples.values().map(|(text, _)| text);
        Vec::from_iter((self.wordings.iter().flatten().chain(examples)).map(String::as_str))
    }

    /// Whether an NLI model's [`Vectors::inner`] of them would help.
    pub fn wants_inner(&self) -> bool {
        kernel(&self.question).inner > 0.0 && !self.examples.is_empty()
    }

    /// `vectors` are those of [`Self::texts`].
    pub fn learn(self, vectors: Vec<Vectors>) -> Learner {
        let (wants_inner, options) = (self.wants_inner(), self.question.option_count());
        let (mut vectors, rivals) = (vectors.into_iter(), self.question.rivals());
        // An option's wording is its first example, so none is ever without one.
        let anchors = rivals
            .iter()
            .zip(&self.wordings)
            .filter_map(|(&option, [_, bare])| {
                Some(Labelled {
                    vectors: between(&vectors.next()?, &vectors.next()?),
                    pieces: Pieces::of(bare),
                    targets: self.targets(&[option]),
                })
            });
        let anchors = Vec::from_iter(anchors);
        let examples = self.examples.values().zip(vectors);
        let examples = examples.map(|((text, options), vectors)| Labelled {
            vectors,
            pieces: Pieces::of(text),
            targets: self.targets(options),
        });
        let mut examples = Vec::from_iter(examples);
        if anchors.is_empty() {
            centre(&mut examples, options);
        }
        let mut by_option = vec![Vec::new(); options];
        for ((_, options), example) in self.examples.values().zip(&examples) {
            (options.iter()).for_each(|&at| by_option[at].push(example.vectors.clone()));
        }
        let answers = self.examples.into_iter();
        Learner {
            regression: Regression::fit(kernel(&self.question), &anchors, &examples, options),
            option_letters: LetterIndex::new(&Vec::from_iter(anchors.iter().map(|it| &it.pieces))),
            option_vectors: anchors.into_iter().map(|anchor| anchor.vectors).collect(),
            answers: answers
                .map(|(text, (_, options))| (text, options))
                .collect(),
            question: self.question,
            by_option,
            wants_inner,
        }
    }

    fn targets(&self, right: &[usize]) -> Vec<f64> {
        let near = match self.question.kind() {
            QuestionType::Score => NEIGHBOURING_LEVEL,
            _ => 0.0,
        };
        let target = |option: usize| {
            let steps = right.iter().map(|right| right.abs_diff(option).pow(2));
            steps.map(|steps| near.powi(steps as i32)).sum()
        };
        (0..self.question.option_count()).map(target).collect()
    }
}

fn centre(examples: &mut [Labelled], options: usize) {
    let (mut mean, share) = (vec![0.0; options], 1.0 / examples.len() as f64);
    (examples.iter()).for_each(|it| add_scaled(&mut mean, share, &it.targets));
    (examples.iter_mut()).for_each(|it| add_scaled(&mut it.targets, -SCALE_CENTRING, &mean));
}

fn between(a: &Vectors, b: &Vectors) -> Vectors {
    let middle = |(a, b): (&Arc<[f32]>, &Arc<[f32]>)| {
        let sum = Vec::from_iter(a.iter().zip(&**b).map(|(a, b)| a + b));
        let length = dot(&sum, &sum).sqrt().max(f32::MIN_POSITIVE);
        sum.into_iter().map(|value| value / length).collect()
    };
    Vectors {
        meanings: a.meanings.iter().zip(&b.meanings).map(middle).collect(),
        inner: a.inner.as_ref().zip(b.inner.as_ref()).map(middle),
    }
}
