//! The operators of [`crate::kernels::causal`] and [`crate::kernels::delta`].

use std::{
    collections::HashMap,
    mem,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use ort::{
    Result,
    operator::{
        BoxedKernel, ComputeContext, KernelContext, Operator, OperatorInput, OperatorOutput,
    },
    value::TensorElementType::{Float32, Int64},
};

use super::{Columns, Inputs, allocate, count, in_parallel, lock, present};
use crate::{
    kernels::{
        CAUSAL_ATTENTION, GATED_DELTA,
        causal::{self, BLOCK, Heads, Memory},
        delta::{self, DeltaShape},
        simd::vectorised,
    },
    tree::{Path, Segment, spans},
};

/// What the earlier pieces of one row have left in each node: its KV cache, or its recurrent state.
#[derive(Default)]
pub(crate) struct DecoderCache {
    keys_and_values: HashMap<usize, Vec<Path<Vec<Arc<Memory>>>>>,
    recurrent: HashMap<usize, Vec<Path<delta::State>>>,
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
            recall(
                context,
                shape,
                lock(&slot.0).recurrent.entry(key).or_default(),
            )
        }))
    }
}

fn attend(
    context: &ComputeContext,
    heads: Heads,
    paths: &mut Vec<Path<Vec<Arc<Memory>>>>,
) -> Result<()> {
    let inputs = Inputs::of(context)?;
    let pass = Pass::of(&inputs)?;
    let rotation: &[f32] = inputs.required(2)?;
    let layer = causal::Layer {
        heads,
        qkv: inputs.required(1)?,
        rotation,
        rotary_width: rotation.len() / pass.tokens,
    };

    // For each key head, what each segment sees.
    let mut visible = vec![Vec::new(); heads.keys];
    paths.resize_with(heads.keys, Path::default);
    let jobs = paths.iter_mut().zip(&mut visible).enumerate();
    in_parallel(context, jobs, |(key_head, (path, visible))| {
        for (segment, tokens) in spans(&pass.segments) {
            let memories = path.enter(segment);
            memories.push(Arc::new(vectorised(
                #[inline(always)]
                || layer.remember(key_head, tokens),
            )));
            visible.push(memories.clone());
        }
    })?;
    pass.forget(paths);

    let mut output = allocate(context, 0, [pass.tokens, heads.queries * heads.width])?;
    let output = Columns::new(
        output.try_extract_tensor_mut()?.1,
        heads.queries,
        heads.width,
    );
    let blocks = spans(&pass.segments)
        .enumerate()
        .flat_map(|(at, (_, own))| {
            let starts = own.clone().step_by(BLOCK);
            starts.map(move |start| (at, start - own.start, start..own.end.min(start + BLOCK)))
        });
    let jobs = blocks.flat_map(|block| (0..heads.queries).map(move |head| (head, block.clone())));
    in_parallel(context, jobs, |(head, (segment, earlier, block))| {
        let (first, path) = (block.start, &visible[head / (heads.queries / heads.keys)]);
        let attended = vectorised(
            #[inline(always)]
            || layer.attend(head, block, &path[segment], earlier),
        );
        output.write(head, first, &attended);
    })
}

fn recall(
    context: &ComputeContext,
    shape: DeltaShape,
    paths: &mut Vec<Path<delta::State>>,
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
    let output = Columns::new(output.try_extract_tensor_mut()?.1, heads, width);
    paths.resize_with(heads, Path::default);
    in_parallel(context, paths.iter_mut().enumerate(), |(head, path)| {
        let mut outputs = Vec::with_capacity(pass.tokens * width);
        for (segment, tokens) in spans(&pass.segments) {
            vectorised(
                #[inline(always)]
                || layer.advance(head, tokens, path.enter(segment), &mut outputs),
            );
        }
        output.write(head, 0, &outputs);
    })?;
    pass.forget(paths);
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
    fn forget<State>(&self, paths: &mut Vec<Path<State>>) {
        if !self.goes_on {
            paths.clear();
        }
    }
}
