//! The weights of a matrix product.

use std::ops::Range;

use gavel_kernels::matrix::{Matrix, multiply};

use crate::{
    checkpoint::{Tensor, Weights},
    error::Result,
};

/// The weights of `y = x Wᵀ + b`. The outputs may come from several tensors, one after another.
#[derive(Clone)]
pub(crate) struct Linear {
    pub(super) weights: Vec<Tensor>,
    pub(super) biases: Vec<Tensor>,
}

impl Linear {
    /// `weight` of the given shape, outputs first, and `bias` if there is one.
    pub fn new(weights: &Weights, shape: &[usize], has_bias: bool) -> Result<Self> {
        let weight = weights.tensor("weight", shape)?;
        let bias = has_bias.then(|| weights.tensor("bias", &[weight.rows]));
        Ok(Self::from_tensors(weight, bias.transpose()?))
    }

    pub fn from_tensors(weight: Tensor, bias: Option<Tensor>) -> Self {
        Self {
            weights: vec![weight],
            biases: bias.into_iter().collect(),
        }
    }

    /// One product that gives the outputs of all `parts`, which all have a bias or all have none.
    pub fn fuse(parts: &[Self]) -> Self {
        Self {
            weights: parts.iter().flat_map(|part| part.weights.clone()).collect(),
            biases: parts.iter().flat_map(|part| part.biases.clone()).collect(),
        }
    }

    /// The product that gives only some of the outputs of one that was not fused.
    pub fn part(&self, outputs: Range<usize>) -> Self {
        let slice = |tensor: &Tensor| tensor.slice(outputs.clone());
        Self {
            weights: self.weights.iter().map(slice).collect(),
            biases: self.biases.iter().map(slice).collect(),
        }
    }

    /// Multiplies constant rows while loading, outside the graph.
    pub fn apply(&self, rows: &[f32]) -> Result<Vec<f32>> {
        let (inputs, outputs) = (self.inputs(), self.outputs());
        let weights = Tensor::read_all(&self.weights)?;
        let biases = Tensor::read_all(&self.biases)?;
        let mut result = Vec::new();
        multiply(
            Matrix::new(rows, inputs),
            Matrix::new(&weights, inputs).transposed(),
            &mut result,
        );
        for row in result.chunks_exact_mut(outputs) {
            row.iter_mut()
                .zip(&biases)
                .for_each(|(value, bias)| *value += bias);
        }
        Ok(result)
    }

    pub(super) fn inputs(&self) -> usize {
        self.weights[0].columns
    }

    pub(super) fn outputs(&self) -> usize {
        self.weights.iter().map(|part| part.rows).sum()
    }
}
