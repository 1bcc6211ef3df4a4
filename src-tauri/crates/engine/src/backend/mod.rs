//! What a scheduler loads and runs passes on, whatever kind of model it is.

mod bare;
mod decoder;
mod encoder;

use std::{any::Any, fmt, sync::Arc};

pub use bare::Encoder;
use decoder::OnnxDecoder;
use encoder::OnnxEncoder;

use crate::{
    checkpoint::Files,
    error::{EngineError, Result},
    layout::Body,
    model::{Blueprint, LoadOptions, ModelInfo},
    onnx::{Runtime, passes},
    placement::Compute,
    plan::Planner,
    row::{Row, RowOutput},
};

/// A loaded checkpoint. Dropping it, and every handle to its planner, gives its memory back.
pub trait Backend: Send {
    fn info(&self) -> &ModelInfo;

    fn planner(&self) -> Arc<Planner>;

    /// What it really runs in, which may be more exact than what was asked for.
    fn compute(&self) -> Compute;

    /// An estimate of what it holds when in use: weights, tokenizer and one pass.
    fn memory_bytes(&self) -> u64;

    /// Runs about one pass's worth ([`PASS_TOKENS`](crate::PASS_TOKENS)) of rows, from any requests.
    ///
    /// Rows that fit a pass together always finish, as does an encoder's longer row. A decoder's
    /// lone longer row pauses between its pieces, and other rows may run meanwhile. Give [`Paused`]
    /// back with the same row to go on.
    fn run_pass(&mut self, rows: &[Row], resume: Option<Paused>) -> Result<Pass>;

    /// Runs any number of rows to the end, and gives one output for each, in order.
    fn run(&mut self, rows: &[Row]) -> Result<Vec<RowOutput>> {
        let mut outputs = Vec::with_capacity(rows.len());
        for rows in passes(rows) {
            let mut resume = None;
            loop {
                match self.run_pass(rows, resume)? {
                    Pass::Done(done) => break outputs.extend(done),
                    Pass::Paused(paused) => resume = Some(paused),
                }
            }
        }
        Ok(outputs)
    }
}

#[derive(Debug)]
pub enum Pass {
    /// One output for each row, in order.
    Done(Vec<RowOutput>),
    Paused(Paused),
}

/// A row that is partly run. It holds the row's KV cache and recurrent state, and dropping it frees them.
#[derive(Debug)]
pub struct Paused(pub Box<dyn Any + Send>);

/// The weights file stays open, as embeddings are read from it on demand.
pub fn load(runtime: &Runtime, files: &Files, options: &LoadOptions) -> Result<Box<dyn Backend>> {
    let blueprint = Blueprint::new(files, options)?;
    let resident = if options.streamed {
        0
    } else {
        blueprint.matrix_bytes
    };
    let needed = blueprint.working_bytes + resident;
    if let (Some(free), Compute::Cpu(scheme)) = (options.free_memory, options.real_compute())
        && needed > free
    {
        return Err(EngineError::TooLarge {
            scheme,
            needed,
            free,
        });
    }
    Ok(match &blueprint.network.body {
        Body::Encoder(encoder, _) => {
            Box::new(OnnxEncoder::load(runtime, options, &blueprint, &**encoder)?)
        }
        Body::Decoder(decoder) => {
            Box::new(OnnxDecoder::load(runtime, options, &blueprint, decoder)?)
        }
    })
}

fn check_depths(rows: &[Row], layers: usize) -> Result<()> {
    let mut depths = rows.iter().filter_map(|row| row.state_depth);
    match depths.all(|depth| depth < layers) {
        true => Ok(()),
        false => Err(EngineError::Inference(format!(
            "a state vector's depth must be less than {layers}"
        ))),
    }
}

fn paused_elsewhere() -> EngineError {
    EngineError::Inference("a paused row must go on alone, on the model that began it".into())
}

impl fmt::Debug for dyn Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Backend"))
            .field("info", self.info())
            .field("compute", &self.compute())
            .finish_non_exhaustive()
    }
}
