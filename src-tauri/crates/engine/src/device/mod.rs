//! Accelerators: which ones a machine may have, and how ONNX Runtime's provider for each starts.

#[cfg(feature = "simulated")]
mod simulated;

use std::fmt;

use gavel_onnxruntime::HAS_CUDA;
use ort::{
    ep::{
        CUDA, CoreML, DirectML, ExecutionProvider,
        coreml::{ComputeUnits, ModelFormat},
        directml::PerformancePreference,
    },
    session::{Session, builder::SessionBuilder},
};
#[cfg(feature = "simulated")]
pub use simulated::Fault;

use crate::{
    error::{EngineError, Result},
    runtime::{Runtime, other_library},
};

/// Attention's scores grow with the square of a pass: at this length, 16 heads take 256 MiB.
const MAX_ROW_TOKENS: usize = 2048;
/// How the providers say it: ONNX Runtime's arena (two ways), CUDA, cuBLAS, and Direct3D, whose
/// words are in the user's language but whose code is `E_OUTOFMEMORY`.
const OUT_OF_MEMORY_TEXTS: [&str; 5] = [
    "Failed to allocate memory for requested buffer",
    "is smaller than requested bytes",
    "out of memory",
    "_STATUS_ALLOC_FAILED",
    "8007000E",
];

/// A device other than the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Accelerator {
    /// The NVIDIA GPU with this number.
    Cuda(u32),
    CoreMl,
    DirectMl,
    /// The accelerators' graph on the CPU provider, for tests.
    #[cfg(feature = "simulated")]
    Simulated(Fault),
}

impl Accelerator {
    /// Those whose provider is in the embedded library. It asks nothing of the machine.
    pub fn candidates() -> Vec<Self> {
        if HAS_CUDA {
            vec![Self::Cuda(0)]
        } else if cfg!(target_os = "macos") {
            vec![Self::CoreMl]
        } else if cfg!(windows) {
            vec![Self::DirectMl]
        } else {
            Vec::new()
        }
    }

    /// Finds a missing provider, driver or library before any weight is read.
    pub(crate) fn check(self, runtime: &Runtime) -> Result<()> {
        let builder = Session::builder(runtime.environment())?;
        self.attach(builder, false).map(drop)
    }

    /// Makes a session run here, or fail; never quietly on the CPU.
    pub(crate) fn attach(self, builder: SessionBuilder, half: bool) -> Result<SessionBuilder> {
        let (is_built_in, provider, needs) = match self {
            Self::Cuda(number) => (
                // npm's library for Linux claims CUDA too, but comes without the provider's files.
                (HAS_CUDA || other_library().is_some()) && CUDA::is_available()?,
                CUDA::default()
                    .with_device_id(i32::try_from(number).unwrap_or(i32::MAX))
                    // TF32 keeps no more digits than fp16 does.
                    .with_tf32(half)
                    .build(),
                "Gavel's CUDA build, an NVIDIA GPU with its driver, CUDA 13 and cuDNN 9",
            ),
            Self::CoreMl => (
                CoreML::is_available()?,
                CoreML::default()
                    .with_model_format(ModelFormat::MLProgram)
                    // The Neural Engine has no fp32 for the residual stream.
                    .with_compute_units(ComputeUnits::CPUAndGPU)
                    .build(),
                "a Mac with Apple silicon",
            ),
            Self::DirectMl => (
                DirectML::is_available()?,
                DirectML::default()
                    .with_performance_preference(PerformancePreference::HighPerformance)
                    .build(),
                "Gavel's usual build for Windows, and a GPU with DirectX 12",
            ),
            #[cfg(feature = "simulated")]
            Self::Simulated(fault) => {
                return match fault.on_start() {
                    Ok(()) => Ok(builder),
                    Err(cause) => Err(self.failure("did not start", cause)),
                };
            }
        };
        if !is_built_in {
            let cause = format!("{self} is not in this build. It needs {needs}");
            return Err(EngineError::Accelerator(cause));
        }
        // DirectML refuses a session with either of these, or with two passes at once.
        (builder.with_memory_pattern(false)?)
            .with_parallel_execution(false)?
            .with_execution_providers([provider.error_on_failure()])
            .map_err(|error| self.failure(&format!("did not start. It needs {needs}"), error))
    }

    /// Refuses a pass whose attention would take more than its share of the device's memory.
    pub(crate) fn admit(self, tokens: usize) -> Result<()> {
        match tokens {
            ..=MAX_ROW_TOKENS => Ok(()),
            _ => Err(EngineError::OutOfMemory(format!(
                "{self} takes rows of up to {MAX_ROW_TOKENS} tokens, and one has {tokens}"
            ))),
        }
    }

    /// The error for what a provider said.
    pub(crate) fn failure(self, what: &str, cause: impl fmt::Display) -> EngineError {
        let cause = cause.to_string();
        let cause = cause.trim();
        match OUT_OF_MEMORY_TEXTS.iter().any(|text| cause.contains(text)) {
            true => EngineError::OutOfMemory(format!("{self} ran out of memory ({cause})")),
            false => EngineError::Accelerator(format!("{self} {what} ({cause})")),
        }
    }
}

impl fmt::Display for Accelerator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cuda(number) => write!(formatter, "cuda:{number}"),
            Self::CoreMl => formatter.write_str("metal"),
            Self::DirectMl => formatter.write_str("directml"),
            #[cfg(feature = "simulated")]
            Self::Simulated(_) => formatter.write_str("simulated"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The texts are from ONNX Runtime's library, and from its users' reports.
    #[test]
    fn only_a_lack_of_memory_counts_as_one() {
        let is_memory = |text| {
            Accelerator::Cuda(0)
                .failure("failed", text)
                .is_out_of_memory()
        };
        for text in [
            "BFCArena::AllocateRawInternal Failed to allocate memory for requested buffer of size 939524096",
            "Available memory of 0 is smaller than requested bytes of 256",
            "CUDA failure 2: out of memory ; GPU=0",
            "CUBLAS failure 3: CUBLAS_STATUS_ALLOC_FAILED ; GPU=0",
            "Exception(1) tid(4790) 8007000E Not enough memory resources are available to complete this operation.",
        ] {
            assert!(is_memory(text), "{text}");
        }
        for text in [
            "CUDA failure 700: an illegal memory access was encountered",
            "libcublasLt.so.13: cannot open shared object file: No such file or directory",
        ] {
            assert!(!is_memory(text), "{text}");
        }
    }
}
