//! The operator of a [`Product`], and those before and after `MatMulInteger`.

use std::sync::{Arc, Mutex};

use bytemuck::cast_slice;
use gavel_kernels::{
    Activation, Word,
    packed::{Product, Scratch},
    portable,
};
use ort::{
    Result,
    operator::ComputeContext,
    value::TensorElementType::{Float32, Int32, Int64, Uint8},
};

use super::{Custom, Inputs, Pool, allocate, count, lock, present};
use crate::{
    graph::{PRODUCT, QUANTISE, RESCALE},
    onnx::prepared::Matrices,
};

/// What all packed products of a session share. The weights never pass through ONNX Runtime.
struct Shared {
    weights: Matrices,
    scratch: Mutex<Scratch>,
}

/// `[tokens, inputs]`, where its weights start, and perhaps `[tokens, outputs]` to add to.
pub(super) fn packed(weights: Matrices) -> Custom {
    let scratch = Mutex::default();
    let shared = Arc::new(Shared { weights, scratch });
    Custom {
        name: PRODUCT,
        required: &[Float32, Int64],
        optional: &[Float32],
        outputs: &[Float32],
        kernel: Box::new(move |node| {
            let product = Product {
                word: *present(Word::ALL.get(count(node, "word")?))?,
                inputs: count(node, "inputs")?,
                outputs: count(node, "outputs")?,
                activation: Activation::ALL.get(count(node, "activation")?).copied(),
                is_gated: count(node, "gated")? == 1,
            };
            let shared = Arc::clone(&shared);
            Ok(Box::new(move |context: &ComputeContext| {
                multiply(context, &product, &shared)
            }))
        }),
    }
}

fn multiply(context: &ComputeContext, product: &Product, shared: &Shared) -> Result<()> {
    let inputs = Inputs::of(context)?;
    let (rows, residual) = (inputs.required::<f32>(0)?, inputs.optional::<f32>(2)?);
    let start = *present(inputs.required::<i64>(1)?.first())? as usize;
    let packed: &[u32] = cast_slice(present(shared.weights.bytes.get(start..))?);

    let mut output = allocate(context, 0, [rows.len() / product.inputs, product.outputs])?;
    let scratch = &mut lock(&shared.scratch);
    let cells = output.try_extract_tensor_mut()?.1;
    product.run(&Pool(context), packed, (rows, residual), scratch, cells);
    shared.weights.release();
    Ok(())
}

/// `[tokens, width]` and its balancing factors, to its codes and a scale per token.
pub(super) fn quantise() -> Custom {
    let kernel = |context: &ComputeContext| {
        let inputs = Inputs::of(context)?;
        let (values, factors) = (inputs.required::<f32>(0)?, inputs.required::<f32>(1)?);
        let (width, tokens) = (factors.len(), values.len() / factors.len());
        let mut codes = allocate(context, 0, [tokens, width])?;
        let mut scales = allocate(context, 1, [tokens, 1])?;
        let codes = codes.try_extract_tensor_mut()?.1;
        let scales = scales.try_extract_tensor_mut()?.1;
        portable::quantise(&Pool(context), values, factors, codes, scales);
        Ok(())
    };
    Custom {
        name: QUANTISE,
        required: &[Float32, Float32],
        optional: &[],
        outputs: &[Uint8, Float32],
        kernel: Box::new(move |_| Ok(Box::new(kernel))),
    }
}

/// Integer sums, a scale per token, a scale per output and perhaps a bias, to `[tokens, outputs]`.
pub(super) fn rescale() -> Custom {
    let kernel = |context: &ComputeContext| {
        let inputs = Inputs::of(context)?;
        let sums = inputs.required(0)?;
        let scales: [&[f32]; 2] = [inputs.required(1)?, inputs.required(2)?];
        let [tokens, width] = scales.map(<[f32]>::len);
        let no_bias = vec![0.0; width];
        let bias = inputs.optional(3)?.unwrap_or(&no_bias);
        let mut output = allocate(context, 0, [tokens, width])?;
        let cells = output.try_extract_tensor_mut()?.1;
        portable::rescale(&Pool(context), sums, scales, bias, cells);
        Ok(())
    };
    Custom {
        name: RESCALE,
        required: &[Int32, Float32, Float32],
        optional: &[Float32],
        outputs: &[Float32],
        kernel: Box::new(move |_| Ok(Box::new(kernel))),
    }
}
