//! From a request to token rows, and from the rows' outputs back to options.

mod planner;
pub(crate) mod samples;
mod texts;
mod windows;

pub use planner::{PlanOptions, Planner};

use crate::{
    layout::{PlannedQuestion, Readout, Round},
    row::{Row, RowOutput},
};

/// The rows of one request.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    rows: Vec<Row>,
    questions: Vec<PlannedQuestion>,
    readouts: Vec<Vec<Readout>>,
    state_tokens: usize,
    picture_sizes: Vec<[usize; 2]>,
}

/// A question's raw result, before calibration.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores {
    /// In the order of the options as asked; for a noul, false and then true.
    pub logits: Vec<f32>,
    /// The best logit, if each option has a row of its own. Then it compares between states.
    pub support: Option<f32>,
    pub act_probability: Option<f32>,
}

impl Plan {
    fn add(&mut self, mut round: Round) {
        let before = self.rows.len();
        for (planned, readouts) in round.questions {
            let rows = before + planned.rows.start..before + planned.rows.end;
            self.questions.push(PlannedQuestion { rows, ..planned });
            self.readouts.push(readouts);
        }
        self.rows.append(&mut round.rows);
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// In the request's order. If the state is read in windows, they repeat for each.
    pub fn questions(&self) -> &[PlannedQuestion] {
        &self.questions
    }

    /// Has the rows of each question that is `wanted`, by the request's order, return the state's
    /// vector at three quarters of an encoder's `layers`.
    pub fn ask_for_state_vectors(&mut self, wanted: &[bool], layers: usize) {
        let questions = self.questions.iter().zip(wanted.iter().cycle());
        for (question, _) in questions.filter(|(_, is_wanted)| **is_wanted) {
            for row in &mut self.rows[question.rows.clone()] {
                row.state_depth = Some(layers * 3 / 4);
            }
        }
    }

    /// The width and height at which the model sees each picture.
    pub fn picture_sizes(&self) -> &[[usize; 2]] {
        &self.picture_sizes
    }

    /// The tokens of all rows.
    pub fn input_tokens(&self) -> usize {
        self.rows.iter().map(Row::len).sum()
    }

    /// The state's tokens before any cutting.
    pub fn state_tokens(&self) -> usize {
        self.state_tokens
    }

    /// The scores of each of [`Self::questions`].
    ///
    /// # Panics
    ///
    /// If `outputs` are not the model's outputs for [`Self::rows`].
    pub fn read(&self, outputs: &[RowOutput]) -> Vec<Scores> {
        assert_eq!(
            outputs.len(),
            self.rows.len(),
            "there is one output for each row"
        );
        let scores = |(question, readouts): (&PlannedQuestion, &Vec<Readout>)| {
            let outputs = &outputs[question.rows.clone()];
            let logits: Vec<f32> = readouts.iter().map(|it| it.read(outputs)).collect();
            let best = logits.iter().copied().reduce(f32::max);
            Scores {
                support: best.filter(|_| outputs.len() > 1),
                logits,
                act_probability: outputs.first().and_then(|output| output.act_probability),
            }
        };
        self.questions
            .iter()
            .zip(&self.readouts)
            .map(scores)
            .collect()
    }
}
