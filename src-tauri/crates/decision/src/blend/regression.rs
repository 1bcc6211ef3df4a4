//! A kernel ridge regression from a text to its options, by its likeness to labelled texts.

use std::sync::Arc;

use super::letters::{LetterIndex, Pieces};
use super::{Vectors, dot};
use crate::learn::matrix::{Matrix, add_scaled, solve};

const PENALTY: f64 = 0.5;
/// A fit's time grows with the cube of its texts. More are split among fits, whose mean predicts.
const MOST_EXAMPLES_IN_A_FIT: usize = 1_000;
/// The centre is drawn towards the origin as if by this many more texts, or a lone one would be it.
const CENTRE_PRIOR: f32 = 2.0;

/// How much each view of two texts counts in their likeness.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    pub meaning: f32,
    pub letters: f32,
    pub inner: f32,
    /// Added to every likeness, it lets the fit learn which options are common.
    pub intercept: f32,
}

pub(super) struct Labelled {
    pub vectors: Vectors,
    pub pieces: Pieces,
    /// What to predict for each option.
    pub targets: Vec<f64>,
}

pub(super) struct Regression {
    fits: Vec<Fit>,
    options: usize,
}

struct Fit {
    kernel: Kernel,
    meanings: Vec<View>,
    inner: Option<View>,
    letters: LetterIndex,
    /// A row for each text.
    coefficients: Matrix,
}

/// Cosines about the texts' centre, where what all of them share counts for nothing.
struct View {
    centre: Vec<f32>,
    centre_square: f32,
    /// Each vector, its dot product with the centre, and its distance from it.
    members: Vec<(Arc<[f32]>, f32, f32)>,
}

impl Regression {
    /// `anchors` are in every fit. `examples` are dealt out in turn, so sort them by their options.
    pub fn fit(
        kernel: Kernel,
        anchors: &[Labelled],
        examples: &[Labelled],
        options: usize,
    ) -> Self {
        let fits = examples.len().div_ceil(MOST_EXAMPLES_IN_A_FIT);
        let fits = fits.max(usize::from(!anchors.is_empty()));
        let fit = |first| {
            let own = examples.iter().skip(first).step_by(fits);
            Fit::new(kernel, &Vec::from_iter(own.chain(anchors)))
        };
        let fits = (0..fits).map(fit).collect();
        Regression { fits, options }
    }

    /// All zero if it has no texts.
    pub fn predict(&self, vectors: &Vectors, pieces: &Pieces) -> Vec<f64> {
        let (mut sum, share) = (vec![0.0; self.options], 1.0 / self.fits.len() as f64);
        for fit in &self.fits {
            for (likeness, row) in fit
                .likenesses(vectors, pieces)
                .into_iter()
                .zip(&fit.coefficients)
            {
                add_scaled(&mut sum, share * likeness, row);
            }
        }
        sum
    }
}

impl Fit {
    fn new(kernel: Kernel, texts: &[&Labelled]) -> Self {
        let view = |pick: &dyn Fn(&Vectors) -> Option<&Arc<[f32]>>| {
            let vectors = texts.iter().map(|text| pick(&text.vectors).cloned());
            vectors.collect::<Option<_>>().map(View::new)
        };
        let encoders = texts.first().map_or(0, |it| it.vectors.meanings.len());
        let mut fit = Fit {
            kernel,
            meanings: Vec::from_iter(
                (0..encoders).filter_map(|at| view(&|it| it.meanings.get(at))),
            ),
            inner: view(&|it| it.inner.as_ref()),
            letters: LetterIndex::new(&Vec::from_iter(texts.iter().map(|text| &text.pieces))),
            coefficients: Matrix::new(),
        };
        let penalised = |(place, text): (usize, &&Labelled)| {
            let mut row = fit.likenesses(&text.vectors, &text.pieces);
            row[place] += PENALTY;
            row
        };
        let gram = texts.iter().enumerate().map(penalised).collect();
        fit.coefficients = solve(gram, texts.iter().map(|it| it.targets.clone()).collect());
        fit
    }

    /// To each of its texts: 1 and the intercept, for that text itself.
    fn likenesses(&self, vectors: &Vectors, pieces: &Pieces) -> Vec<f64> {
        let kernel = self.kernel;
        let each = kernel.meaning / self.meanings.len().max(1) as f32;
        let meanings = self.meanings.iter().zip(&vectors.meanings);
        let inner = self.inner.iter().zip(&vectors.inner);
        let views = (meanings.map(|it| (each, it))).chain(inner.map(|it| (kernel.inner, it)));
        let mut sums = Vec::from_iter(self.letters.cosines(pieces).map(|it| kernel.letters * it));
        let mut total = kernel.letters;
        for (weight, (view, vector)) in views {
            total += weight;
            for (sum, cosine) in sums.iter_mut().zip(view.cosines(vector)) {
                *sum += weight * cosine;
            }
        }
        Vec::from_iter(
            sums.iter()
                .map(|sum| f64::from(sum / total + kernel.intercept)),
        )
    }
}

impl View {
    fn new(vectors: Vec<Arc<[f32]>>) -> Self {
        let mut centre = vec![0.0; vectors.first().map_or(0, |first| first.len())];
        let share = (vectors.len() as f32 + CENTRE_PRIOR).recip();
        for vector in &vectors {
            (centre.iter_mut().zip(&**vector)).for_each(|(sum, value)| *sum += share * value);
        }
        let mut view = View {
            centre_square: dot(&centre, &centre),
            centre,
            members: Vec::new(),
        };
        let member = |vector: Arc<[f32]>| {
            let (along, distance) = view.place(&vector);
            (vector, along, distance)
        };
        view.members = vectors.into_iter().map(member).collect();
        view
    }

    fn place(&self, vector: &[f32]) -> (f32, f32) {
        let along = dot(vector, &self.centre);
        let square = dot(vector, vector) - 2.0 * along + self.centre_square;
        // Any nearer, and rounding would decide its direction.
        (along, square.max(1e-2).sqrt())
    }

    fn cosines(&self, vector: &[f32]) -> impl Iterator<Item = f32> {
        let (along, distance) = self.place(vector);
        self.members
            .iter()
            .map(move |(member, its_along, its_distance)| {
                (dot(vector, member) - along - its_along + self.centre_square)
                    / (distance * its_distance)
            })
    }
}
