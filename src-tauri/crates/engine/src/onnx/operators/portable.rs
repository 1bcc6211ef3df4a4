//! The operators before and after `MatMulInteger`.

use gavel_kernels::portable;
use ort::{
    Result,
    operator::{
        BoxedKernel, ComputeContext, KernelContext, Operator, OperatorInput, OperatorOutput,
    },
    value::TensorElementType::{Float32, Int32, Uint8},
};

use super::{Inputs, Pool, allocate};
use crate::graph::{QUANTISE, RESCALE};

/// `[tokens, width]` and its balancing factors, to its codes and a scale per token.
pub(super) struct RotateQuantise;

impl Operator for RotateQuantise {
    type Kernel<'attr> = BoxedKernel<'attr>;

    fn name(&self) -> &str {
        QUANTISE
    }

    fn inputs(&self) -> impl IntoIterator<Item = OperatorInput> {
        [Float32, Float32].map(OperatorInput::required)
    }

    fn outputs(&self) -> impl IntoIterator<Item = OperatorOutput> {
        [Uint8, Float32].map(OperatorOutput::required)
    }

    fn create_kernel<'attr>(&self, _: &KernelContext<'attr>) -> Result<Self::Kernel<'attr>> {
        Ok(Box::new(quantise))
    }
}

fn quantise(context: &ComputeContext) -> Result<()> {
    let inputs = Inputs::of(context)?;
    let (values, factors) = (inputs.required::<f32>(0)?, inputs.required::<f32>(1)?);
    let (width, tokens) = (factors.len(), values.len() / factors.len());
    let mut codes = allocate(context, 0, [tokens, width])?;
    let mut scales = allocate(context, 1, [tokens, 1])?;
    let (codes, scales) = (
        codes.try_extract_tensor_mut()?.1,
        scales.try_extract_tensor_mut()?.1,
    );
    portable::quantise(&Pool(context), values, factors, codes, scales);
    Ok(())
}

/// Integer sums, a scale per token, a scale per output and perhaps a bias, to `[tokens, outputs]`.
pub(super) struct Rescale;

impl Operator for Rescale {
    type Kernel<'attr> = BoxedKernel<'attr>;

    fn name(&self) -> &str {
        RESCALE
    }

    fn inputs(&self) -> impl IntoIterator<Item = OperatorInput> {
        let required = [Int32, Float32, Float32].map(OperatorInput::required);
        required
            .into_iter()
            .chain([OperatorInput::optional(Float32)])
    }

    fn outputs(&self) -> impl IntoIterator<Item = OperatorOutput> {
        [OperatorOutput::required(Float32)]
    }

    fn create_kernel<'attr>(&self, _: &KernelContext<'attr>) -> Result<Self::Kernel<'attr>> {
        Ok(Box::new(rescale))
    }
}

fn rescale(context: &ComputeContext) -> Result<()> {
    let inputs = Inputs::of(context)?;
    let (sums, token_scales) = (inputs.required(0)?, inputs.required::<f32>(1)?);
    let output_scales = inputs.required::<f32>(2)?;
    let width = output_scales.len();
    let no_bias = vec![0.0; width];
    let bias = inputs.optional(3)?.unwrap_or(&no_bias);
    let mut output = allocate(context, 0, [token_scales.len(), width])?;
    let (scales, values) = (
        [token_scales, output_scales],
        output.try_extract_tensor_mut()?.1,
    );
    portable::rescale(&Pool(context), sums, scales, bias, values);
    Ok(())
}
