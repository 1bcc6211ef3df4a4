//! The operators of [`gavel_kernels::causal`] and [`gavel_kernels::delta`].

use std::{
    collections::HashMap,
    mem,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use gavel_kernels::{
    causal::{self, Heads, KvCache},
    delta::{self, DeltaShape, RecurrentState},
    tree::Segment,
};
use ort::{
    Result,
    operator::{
        BoxedKernel, ComputeContext, KernelContext, Operator, OperatorInput, OperatorOutput,
    },
    value::TensorElementType::{Float32, Int64},
};

use super::{Inputs, Pool, allocate, count, lock, present};
use crate::graph::{CAUSAL_ATTENTION, GATED_DELTA};

/// What the earlier pieces of one row have left in each node: its KV cache, or its recurrent state.
#[derive(Default)]
pub(crate) struct DecoderCache {
    keys_and_values: HashMap<usize, KvCache>,
    recurrent: HashMap<usize, RecurrentState>,
}

/// Where a session's operators find the cache of the row that is running.
#[derive(Clone, Default)]
pub(crate) struct CacheSlot(Arc<Mutex<DecoderCache>>);

impl CacheSlot {
    pub fn swap(&self, cache: &mut DecoderCache) {
        mem::swap(&mut *lock(&self.0), cache);
    }

    /// The slot, with a key that no other node has.
    fn for_node(&self) -> (Self, usize) {
        static NODES: AtomicUsize = AtomicUsize::new(0);
        (self.clone(), NODES.fetch_add(1, Ordering::Relaxed))
    }
}

/// Inputs in the order that `Graph::causal_attention` gives them.
pub(super) struct CausalAttention(pub CacheSlot);

/// Inputs in the order that `Graph::gated_delta` gives them.
pub(super) struct GatedDelta(pub CacheSlot);

impl Operator for CausalAttention {
    type Kernel<'attr> = BoxedKernel<'attr>;

    fn name(&self) -> &str {
        CAUSAL_ATTENTION
    }

    fn inputs(&self) -> impl IntoIterator<Item = OperatorInput> {
        [Int64, Float32, Float32].map(OperatorInput::required)
    }

    fn outputs(&self) -> impl IntoIterator<Item = OperatorOutput> {
        [OperatorOutput::required(Float32)]
    }

    fn create_kernel<'attr>(&self, node: &KernelContext<'attr>) -> Result<Self::Kernel<'attr>> {
        let heads = Heads {
            queries: count(node, "query_heads")?,
            keys: count(node, "key_heads")?,
            width: count(node, "head_width")?,
        };
        let (slot, key) = self.0.for_node();
        Ok(Box::new(move |context: &ComputeContext| {
            attend(
                context,
                heads,
                lock(&slot.0).keys_and_values.entry(key).or_default(),
            )
        }))
    }
}

impl Operator for GatedDelta {
    type Kernel<'attr> = BoxedKernel<'attr>;

    fn name(&self) -> &str {
        GATED_DELTA
    }

    fn inputs(&self) -> impl IntoIterator<Item = OperatorInput> {
        [Int64, Float32, Float32, Float32, Float32].map(OperatorInput::required)
    }

    fn outputs(&self) -> impl IntoIterator<Item = OperatorOutput> {
        [OperatorOutput::required(Float32)]
    }

    fn create_kernel<'attr>(&self, node: &KernelContext<'attr>) -> Result<Self::Kernel<'attr>> {
        let shape = DeltaShape {
            key_heads: count(node, "key_heads")?,
            value_heads: count(node, "value_heads")?,
            key_width: count(node, "key_width")?,
            value_width: count(node, "value_width")?,
            taps: count(node, "taps")?,
        };
        let (slot, key) = self.0.for_node();
        Ok(Box::new(move |context: &ComputeContext| {
            linear_attention(
                context,
                shape,
                lock(&slot.0).recurrent.entry(key).or_default(),
            )
        }))
    }
}

fn attend(context: &ComputeContext, heads: Heads, cache: &mut KvCache) -> Result<()> {
    let inputs = Inputs::of(context)?;
    let pass = Pass::of(&inputs)?;
    let rotation: &[f32] = inputs.required(2)?;
    let layer = causal::Layer {
        heads,
        qkv: inputs.required(1)?,
        rotation,
        rotary_width: rotation.len() / pass.tokens,
    };

    let mut output = allocate(context, 0, [pass.tokens, heads.queries * heads.width])?;
    layer.run(
        &Pool(context),
        &pass.segments,
        cache,
        output.try_extract_tensor_mut()?.1,
    );
    pass.forget(cache);
    Ok(())
}

fn linear_attention(
    context: &ComputeContext,
    shape: DeltaShape,
    state: &mut RecurrentState,
) -> Result<()> {
    let inputs = Inputs::of(context)?;
    let pass = Pass::of(&inputs)?;
    let layer = delta::Layer {
        shape,
        qkv: inputs.required(1)?,
        gates: inputs.required(2)?,
        filter: inputs.required(3)?,
        fading: inputs.required(4)?,
    };
    let (heads, width) = (shape.value_heads, shape.value_width);
    let mut output = allocate(context, 0, [pass.tokens, heads * width])?;
    layer.run(
        &Pool(context),
        &pass.segments,
        state,
        output.try_extract_tensor_mut()?.1,
    );
    pass.forget(state);
    Ok(())
}

/// An operator's first input: see `IndexFeed::Segments`.
struct Pass {
    segments: Vec<Segment>,
    tokens: usize,
    goes_on: bool,
}

impl Pass {
    fn of(inputs: &Inputs) -> Result<Self> {
        let (goes_on, numbers) = present(inputs.required::<i64>(0)?.split_first())?;
        let segment = |&[length, level, continues]: &[i64; 3]| Segment {
            length: length as usize,
            level: level as usize,
            continues: continues == 1,
        };
        let segments: Vec<_> = numbers.as_chunks().0.iter().map(segment).collect();
        Ok(Self {
            tokens: segments.iter().map(|segment| segment.length).sum(),
            segments,
            goes_on: *goes_on == 1,
        })
    }

    /// Nothing of a request stays once its row has ended.
    fn forget(&self, cache: &mut impl Default) {
        if !self.goes_on {
            mem::take(cache);
        }
    }
}
