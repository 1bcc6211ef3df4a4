//! Gavel's own kernels as operators, which ONNX Runtime runs on its threads beside the standard ones.

mod attention;
mod causal;
mod packed;
mod portable;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use causal::{CacheSlot, DecoderCache};
use gavel_kernels::Threads;
use ort::{
    Error, Result,
    operator::{ComputeContext, KernelContext, OperatorDomain},
    value::{PrimitiveTensorElementType, ValueRef, ValueRefMut},
};

use crate::{graph::DOMAIN, onnx::prepared::Matrices};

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

/// The session's threads.
struct Pool<'a>(&'a ComputeContext);

impl Threads for Pool<'_> {
    fn run(&self, jobs: usize, work: &(dyn Fn(usize) + Sync)) {
        // A failure only leaves jobs undone, which the kernel then does itself.
        let _ = self.0.par_for(jobs, 0, work);
    }
}
