//! The operator of [`gavel_kernels::attention`].

use gavel_kernels::attention::{Layer, Relative};
use ort::{
    Result,
    operator::{
        BoxedKernel, ComputeContext, KernelContext, Operator, OperatorInput, OperatorOutput,
    },
    value::TensorElementType::{Float32, Int64},
};

use super::{Inputs, Pool, allocate, present};
use crate::graph::ATTENTION;

/// Inputs in the order that `Graph::attention` gives them; the output is `[queries, width]`.
pub(super) struct RowAttention;

impl Operator for RowAttention {
    type Kernel<'attr> = BoxedKernel<'attr>;

    fn name(&self) -> &str {
        ATTENTION
    }

    fn inputs(&self) -> impl IntoIterator<Item = OperatorInput> {
        let optional = [Int64, Int64, Int64, Float32, Int64, Float32, Float32];
        let required = [Float32, Int64].map(OperatorInput::required);
        required
            .into_iter()
            .chain(optional.map(OperatorInput::optional))
    }

    fn outputs(&self) -> impl IntoIterator<Item = OperatorOutput> {
        [OperatorOutput::required(Float32)]
    }

    fn create_kernel<'attr>(&self, node: &KernelContext<'attr>) -> Result<Self::Kernel<'attr>> {
        let heads: i64 = present(node.get("heads"))?;
        let scale: f32 = present(node.get("scale"))?;
        let reach: i64 = present(node.get("window"))?;
        Ok(Box::new(move |context: &ComputeContext| {
            attend(context, heads as usize, scale, reach)
        }))
    }
}

fn attend(context: &ComputeContext, heads: usize, scale: f32, reach: i64) -> Result<()> {
    let inputs = Inputs::of(context)?;
    let qkv: &[f32] = inputs.required(0)?;
    let starts: Vec<usize> = inputs
        .required::<i64>(1)?
        .iter()
        .map(|&at| at as usize)
        .collect();
    let tokens = present(starts.last().copied())?;
    let queries: Vec<usize> = match inputs.optional::<i64>(2)? {
        Some(picked) => picked.iter().map(|&at| at as usize).collect(),
        None => (0..tokens).collect(),
    };
    let width = qkv.len() / tokens / 3;
    let head_width = width / heads;
    let (keys, position_queries) = (inputs.optional(7)?, inputs.optional(8)?);
    let relative = |buckets| Relative {
        buckets,
        keys,
        queries: position_queries,
    };
    let layer = Layer {
        heads,
        head_width,
        scale,
        qkv,
        window: inputs.optional(3)?.map(|positions| (reach, positions)),
        groups: inputs.optional(4)?,
        rotation: inputs.optional(5)?,
        relative: inputs.optional(6)?.map(relative),
    };

    let mut output = allocate(context, 0, [queries.len(), width])?;
    layer.run(
        &Pool(context),
        &starts,
        &queries,
        output.try_extract_tensor_mut()?.1,
    );
    Ok(())
}
