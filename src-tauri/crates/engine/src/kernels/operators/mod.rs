//! Registers the kernels with ONNX Runtime, and spreads their work over its threads.

mod attention;
mod causal;
mod packed;
mod portable;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use causal::{CacheSlot, DecoderCache};
use ort::{
    Error, Result,
    operator::{ComputeContext, KernelContext, OperatorDomain},
    value::{PrimitiveTensorElementType, ValueRef, ValueRefMut},
};

use super::DOMAIN;
use crate::prepared::Matrices;

const TOKENS_PER_JOB: usize = 16;

/// `packed` is the weights of the graph's packed products, if it has any.
pub(crate) fn domain(packed: Option<Matrices>, cache: &CacheSlot) -> Result<OperatorDomain> {
    let domain = OperatorDomain::new(DOMAIN)?.add(attention::RowAttention)?;
    let domain = domain
        .add(causal::CausalAttention(cache.clone()))?
        .add(causal::GatedDelta(cache.clone()))?;
    match packed {
        Some(weights) => domain.add(packed::PackedProduct::new(weights)),
        None => domain.add(portable::RotateQuantise)?.add(portable::Rescale),
    }
}

struct Inputs<'a>(Vec<Option<ValueRef<'a>>>);

impl<'a> Inputs<'a> {
    fn of(context: &'a ComputeContext) -> Result<Self> {
        (0..context.num_inputs()?)
            .map(|at| context.input(at))
            .collect::<Result<_>>()
            .map(Self)
    }

    fn optional<T: PrimitiveTensorElementType>(&self, at: usize) -> Result<Option<&[T]>> {
        let value = self.0.get(at).and_then(Option::as_ref);
        value
            .map(|value| Ok(value.try_extract_tensor()?.1))
            .transpose()
    }

    fn required<T: PrimitiveTensorElementType>(&self, at: usize) -> Result<&[T]> {
        present(self.optional(at)?)
    }
}

fn allocate(context: &ComputeContext, at: usize, shape: [usize; 2]) -> Result<ValueRefMut<'_>> {
    present(context.output(at, shape)?)
}

fn present<T>(value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::new("an operator lacks an input, output or attribute"))
}

/// An attribute that is a whole number.
fn count(node: &KernelContext, name: &str) -> Result<usize> {
    present(node.get::<i64>(name)).map(|value| value as usize)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An output in which each head has its own columns.
struct Columns<'a> {
    cells: Mutex<&'a mut [f32]>,
    heads: usize,
    width: usize,
}

impl<'a> Columns<'a> {
    fn new(cells: &'a mut [f32], heads: usize, width: usize) -> Self {
        Self {
            cells: Mutex::new(cells),
            heads,
            width,
        }
    }

    fn write(&self, head: usize, first_token: usize, values: &[f32]) {
        let (mut cells, line) = (lock(&self.cells), self.heads * self.width);
        let lines = cells[first_token * line..].chunks_exact_mut(line);
        for (line, values) in lines.zip(values.chunks_exact(self.width)) {
            line[head * self.width..][..self.width].copy_from_slice(values);
        }
    }
}

/// Runs every job on the session's threads. A job may own a part of an output.
fn in_parallel<Job: Send>(
    context: &ComputeContext,
    jobs: impl Iterator<Item = Job>,
    work: impl Fn(Job) + Send + Sync,
) -> Result<()> {
    let jobs: Vec<_> = jobs.map(|job| Mutex::new(Some(job))).collect();
    context.par_for(jobs.len(), 0, |at| {
        if let Some(job) = lock(&jobs[at]).take() {
            work(job);
        }
    })
}
