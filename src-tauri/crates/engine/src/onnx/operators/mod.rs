//! Gavel's own kernels as operators, which ONNX Runtime runs on its threads beside the standard ones.

mod attention;
mod product;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use attention::{CacheSlot, DecoderCache};
use gavel_kernels::Threads;
use ort::{
    Error, Result,
    operator::{
        BoxedKernel, ComputeContext, KernelContext, Operator, OperatorDomain, OperatorInput,
        OperatorOutput,
    },
    value::{PrimitiveTensorElementType, TensorElementType, ValueRef, ValueRefMut},
};

use crate::{graph::DOMAIN, onnx::prepared::Matrices};

/// `packed` is the weights of the graph's packed products, if it has any.
pub(crate) fn domain(packed: Option<Matrices>, cache: &CacheSlot) -> Result<OperatorDomain> {
    let domain = (OperatorDomain::new(DOMAIN)?.add(attention::within_rows())?)
        .add(attention::causal(cache.clone()))?
        .add(attention::gated_delta(cache.clone()))?;
    match packed {
        Some(weights) => domain.add(product::packed(weights)),
        None => domain.add(product::quantise())?.add(product::rescale()),
    }
}

/// Makes a node's kernel from its attributes.
type NewKernel = dyn Fn(&KernelContext) -> Result<BoxedKernel<'static>> + Send + Sync;

struct Custom {
    name: &'static str,
    required: &'static [TensorElementType],
    /// The inputs that may follow the required ones.
    optional: &'static [TensorElementType],
    outputs: &'static [TensorElementType],
    kernel: Box<NewKernel>,
}

impl Operator for Custom {
    type Kernel<'attr> = BoxedKernel<'attr>;

    fn name(&self) -> &str {
        self.name
    }

    fn inputs(&self) -> impl IntoIterator<Item = OperatorInput> {
        let required = self.required.iter().copied().map(OperatorInput::required);
        required.chain(self.optional.iter().copied().map(OperatorInput::optional))
    }

    fn outputs(&self) -> impl IntoIterator<Item = OperatorOutput> {
        self.outputs.iter().copied().map(OperatorOutput::required)
    }

    fn create_kernel<'attr>(&self, node: &KernelContext<'attr>) -> Result<Self::Kernel<'attr>> {
        (self.kernel)(node)
    }
}

struct Inputs<'a>(Vec<Option<ValueRef<'a>>>);

impl<'a> Inputs<'a> {
    fn of(context: &'a ComputeContext) -> Result<Self> {
        let inputs = (0..context.num_inputs()?).map(|at| context.input(at));
        inputs.collect::<Result<_>>().map(Self)
    }

    fn optional<T: PrimitiveTensorElementType>(&self, at: usize) -> Result<Option<&[T]>> {
        let value = self.0.get(at).and_then(Option::as_ref);
        let tensor = value.map(|value| value.try_extract_tensor()).transpose()?;
        Ok(tensor.map(|(_, values)| values))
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
