//! The operator of a [`Product`]. Its weights never pass through ONNX Runtime.

use std::sync::{Arc, Mutex};

use bytemuck::cast_slice;
use gavel_kernels::{
    Activation, Word,
    packed::{Product, Scratch},
};
use ort::{
    Result,
    operator::{
        BoxedKernel, ComputeContext, KernelContext, Operator, OperatorInput, OperatorOutput,
    },
    value::TensorElementType::{Float32, Int64},
};

use super::{Inputs, Pool, allocate, count, lock, present};
use crate::{graph::PRODUCT, onnx::prepared::Matrices};

/// `[tokens, inputs]`, where its weights start, and perhaps `[tokens, outputs]` to add to.
pub(super) struct PackedProduct(Arc<Shared>);

/// What all products of a session share.
struct Shared {
    weights: Matrices,
    scratch: Mutex<Scratch>,
}

impl PackedProduct {
    pub fn new(weights: Matrices) -> Self {
        Self(Arc::new(Shared {
            weights,
            scratch: Mutex::default(),
        }))
    }
}

impl Operator for PackedProduct {
    type Kernel<'attr> = BoxedKernel<'attr>;

    fn name(&self) -> &str {
        PRODUCT
    }

    fn inputs(&self) -> impl IntoIterator<Item = OperatorInput> {
        let required = [Float32, Int64].map(OperatorInput::required);
        required
            .into_iter()
            .chain([OperatorInput::optional(Float32)])
    }

    fn outputs(&self) -> impl IntoIterator<Item = OperatorOutput> {
        [OperatorOutput::required(Float32)]
    }

    fn create_kernel<'attr>(&self, node: &KernelContext<'attr>) -> Result<Self::Kernel<'attr>> {
        let number = |name: &str| count(node, name);
        let product = Product {
            word: *present(Word::ALL.get(number("word")?))?,
            inputs: number("inputs")?,
            outputs: number("outputs")?,
            activation: Activation::ALL.get(number("activation")?).copied(),
            is_gated: number("gated")? == 1,
        };
        let shared = Arc::clone(&self.0);
        Ok(Box::new(move |context: &ComputeContext| {
            multiply(context, &product, &shared)
        }))
    }
}

fn multiply(context: &ComputeContext, product: &Product, shared: &Shared) -> Result<()> {
    let inputs = Inputs::of(context)?;
    let (rows, residual) = (inputs.required::<f32>(0)?, inputs.optional::<f32>(2)?);
    let start = *present(inputs.required::<i64>(1)?.first())? as usize;
    let packed: &[u32] = cast_slice(present(shared.weights.bytes.get(start..))?);
    let count = rows.len() / product.inputs;

    let mut output = allocate(context, 0, [count, product.outputs])?;
    let (scratch, output) = (
        &mut lock(&shared.scratch),
        output.try_extract_tensor_mut()?.1,
    );
    product.run(&Pool(context), packed, (rows, residual), scratch, output);
    shared.weights.release();
    Ok(())
}
