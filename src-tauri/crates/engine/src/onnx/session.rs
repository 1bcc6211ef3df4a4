//! A graph loaded into ONNX Runtime, and the passes that run on it.

use std::thread::available_parallelism;

use ort::{session::builder::GraphOptimizationLevel, value::DynValue};
use tempfile::TempPath;

use super::{
    input::{Input, floats, unfit},
    operators::{self, CacheSlot, DecoderCache},
    prepared::Prepared,
    runtime::Runtime,
};
use crate::{
    checkpoint::Tensor,
    error::{EngineError, Result},
    graph::{EMBEDDINGS, Feed, Outline},
    heap::{TrimOnDrop, trim_heap},
    model::LoadOptions,
    placement::{Accelerator, Compute},
    row::tree::Piece,
};

/// Past this, a pass's products are too small to share out.
const MAX_DEFAULT_THREADS: usize = 16;

pub(crate) struct Session {
    inner: ort::session::Session,
    compute: Compute,
    cache: CacheSlot,
    feeds: Vec<Feed>,
    embeddings: Tensor,
    max_row_tokens: usize,
    pub weight_bytes: u64,
    /// The file that streamed weights are read from.
    _scratch: Option<TempPath>,
    _trim: TrimOnDrop,
}

/// One output of a pass.
pub(crate) struct Output {
    pub values: Vec<f32>,
    /// The length of its last axis.
    pub width: usize,
}

impl Output {
    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }
}

impl Session {
    pub fn new(
        runtime: &Runtime,
        outline: Outline,
        mut prepared: Prepared,
        options: &LoadOptions,
        max_row_tokens: usize,
    ) -> Result<Self> {
        let cores = available_parallelism().map_or(1, usize::from);
        let threads = (options.placement.threads)
            .filter(|&count| count > 0)
            .unwrap_or(cores.min(MAX_DEFAULT_THREADS));
        let folder = prepared.path.parent().unwrap_or(&prepared.path);
        let builder = ort::session::Session::builder(&runtime.environment)?;
        let (compute, cache) = (options.real_compute(), CacheSlot::default());
        let builder = match compute {
            Compute::Accelerated { accelerator, half } => accelerator.attach(builder, half)?,
            Compute::Cpu(_) => {
                builder.with_operators(operators::domain(prepared.packed.take(), &cache)?)?
            }
        };
        let inner = builder
            // The graph is built as it should run, and every pass has another shape.
            .with_optimization_level(GraphOptimizationLevel::Disable)?
            .with_memory_pattern(false)?
            .with_intra_threads(threads.min(cores))?
            // Threads spin between the operators of a pass, and sleep as soon as it ends.
            .with_config_entry("session.force_spinning_stop", "1")?
            // ONNX Runtime's own products would otherwise copy their matrices out of the file.
            .with_config_entry(
                "session.disable_prepacking",
                u8::from(options.streamed).to_string(),
            )?
            .with_config_entry(
                "session.model_external_initializers_file_folder_path",
                folder.to_string_lossy(),
            )?
            .commit_from_memory(&prepared.onnx)
            .map_err(blame(compute.accelerator(), "could not load the model"))?;
        let weight_bytes = prepared.bytes;
        let scratch = prepared.scratch.take_if(|_| options.streamed);
        drop(prepared);
        trim_heap();
        Ok(Self {
            inner,
            compute,
            cache,
            feeds: outline.feeds,
            embeddings: outline.embeddings,
            max_row_tokens,
            weight_bytes,
            _scratch: scratch,
            _trim: TrimOnDrop,
        })
    }

    /// Runs one pass, and returns the named outputs that the graph has.
    pub fn run<I: Input, const N: usize>(
        &mut self,
        rows: &[I],
        names: [&str; N],
    ) -> Result<[Option<Output>; N]> {
        let mut inputs = vec![(EMBEDDINGS.to_owned(), self.embed(rows)?)];
        if let Some(accelerator) = self.compute.accelerator() {
            accelerator.admit(rows.iter().map(I::length).sum())?;
        }
        for feed in &self.feeds {
            inputs.push((feed.name(), I::feed(rows, *feed)?));
        }
        #[cfg(feature = "simulated")]
        let started = std::time::Instant::now();
        let results =
            (self.inner.run(inputs)).map_err(blame(self.compute.accelerator(), "failed"))?;

        let mut outputs = [const { None }; N];
        for (output, name) in outputs.iter_mut().zip(names) {
            let Some(result) = results.get(name) else {
                continue;
            };
            let (shape, values) = result.try_extract_tensor::<f32>()?;
            if !values.iter().all(|value| value.is_finite()) {
                let cause = "its weights give results that are not finite";
                return Err(match self.compute.accelerator() {
                    Some(accelerator) => accelerator.failure("failed", "a result is not finite"),
                    None => EngineError::InvalidCheckpoint(cause.into()),
                });
            }
            let width = shape.last().map_or(1, |&width| width as usize);
            *output = Some(Output {
                values: values.to_vec(),
                width,
            });
        }
        #[cfg(feature = "simulated")]
        if let Some(device @ Accelerator::Simulated(fault)) = self.compute.accelerator() {
            let logits = outputs.first_mut().and_then(Option::as_mut);
            let logits = logits.map(|it| &mut it.values[..]);
            (fault.on_pass(started.elapsed(), logits))
                .map_err(|cause| device.failure("failed", cause))?;
        }
        Ok(outputs)
    }

    /// As [`Self::run`], for a decoder's piece that goes on from what `cache` holds, and adds to it.
    pub fn run_on<const N: usize>(
        &mut self,
        cache: &mut DecoderCache,
        piece: Piece,
        names: [&str; N],
    ) -> Result<[Option<Output>; N]> {
        self.cache.swap(cache);
        let outputs = self.run(&[piece], names);
        self.cache.swap(cache);
        outputs
    }

    fn embed(&self, rows: &[impl Input]) -> Result<DynValue> {
        let (table, lengths) = (&self.embeddings, 1..=self.max_row_tokens);
        if !rows.iter().all(|row| lengths.contains(&row.length())) {
            return Err(unfit());
        }
        let tokens: usize = rows.iter().map(Input::length).sum();
        let mut vectors = Vec::with_capacity(tokens * table.columns);
        (rows.iter()).try_for_each(|row| row.embed(table, &mut vectors))?;
        floats(([tokens, table.columns], vectors))
    }
}

/// An adapter for `map_err` that lays a failure on the accelerator, if there is one.
fn blame(accelerator: Option<Accelerator>, what: &str) -> impl FnOnce(ort::Error) -> EngineError {
    move |error| match accelerator {
        Some(accelerator) => accelerator.failure(what, error),
        None => error.into(),
    }
}
