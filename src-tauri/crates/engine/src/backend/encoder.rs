//! An encoder with its layout's head, as one ONNX graph.

use std::sync::Arc;

use super::{Backend, Pass, Paused, check_depths, paused_elsewhere};
use crate::{
    architecture::Architecture,
    error::{EngineError, Result},
    graph::STATE_VECTORS,
    layout::{ACTIONS, LOGITS},
    model::{Blueprint, LoadOptions, ModelInfo},
    onnx::{Part, Runtime, Session, load, passes},
    placement::Compute,
    plan::{Planner, samples},
    row::{Row, RowOutput},
};

pub(super) struct OnnxEncoder {
    info: ModelInfo,
    memory_bytes: u64,
    planner: Arc<Planner>,
    session: Session,
}

impl OnnxEncoder {
    pub fn load(
        runtime: &Runtime,
        options: &LoadOptions,
        blueprint: &Blueprint,
        encoder: &dyn Architecture,
    ) -> Result<Self> {
        let part = Part::main(encoder.dimensions().positions);
        let build = || blueprint.network.graph(options);
        let samples = || Ok(samples::rows(&blueprint.planner));
        let session = load(runtime, options, part, build, samples)?;
        Ok(Self {
            info: blueprint.info.clone(),
            memory_bytes: blueprint.working_bytes + session.weight_bytes,
            planner: Arc::clone(&blueprint.planner),
            session,
        })
    }
}

impl Backend for OnnxEncoder {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    fn planner(&self) -> Arc<Planner> {
        Arc::clone(&self.planner)
    }

    fn compute(&self) -> Compute {
        self.session.compute
    }

    fn memory_bytes(&self) -> u64 {
        self.memory_bytes
    }

    fn run_pass(&mut self, rows: &[Row], resume: Option<Paused>) -> Result<Pass> {
        if resume.is_some() {
            return Err(paused_elsewhere());
        }
        check_depths(rows, self.info.layers)?;
        let mut outputs = Vec::with_capacity(rows.len());
        for pass in passes(rows) {
            outputs.append(&mut encode(&mut self.session, pass)?);
        }
        Ok(Pass::Done(outputs))
    }
}

fn encode(session: &mut Session, rows: &[Row]) -> Result<Vec<RowOutput>> {
    let [Some(logits), actions, Some(vectors)] =
        session.run(rows, [LOGITS, ACTIONS, STATE_VECTORS])?
    else {
        return Err(EngineError::Inference("the graph lacks an output".into()));
    };
    let asking = rows.iter().filter(|row| row.state_depth.is_some()).count();
    let mut asked = 0;
    let output = |(index, row): (usize, &Row)| {
        let mut logits = logits.row(index).to_vec();
        if !row.markers.is_empty() {
            logits.truncate(row.markers.len());
        }
        let state_vector = row
            .state_depth
            .map(|depth| vectors.row(depth * asking + asked).to_vec());
        asked += usize::from(state_vector.is_some());
        let act_probability = actions.as_ref().map(|actions| actions.row(index)[0]);
        RowOutput {
            logits,
            act_probability,
            state_vector,
        }
    };
    Ok(rows.iter().enumerate().map(output).collect())
}
