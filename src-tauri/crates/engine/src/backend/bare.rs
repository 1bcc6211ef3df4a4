//! An architecture without a layout, to compare its hidden states with a reference's.

use crate::{
    architecture,
    checkpoint::{CONFIG, Config, Files, Weights},
    error::Result,
    graph::Tokens,
    model::LoadOptions,
    onnx::{Part, Runtime, Session, load, passes},
    row::Row,
};

const HIDDEN_STATES: &str = "hidden_states";

/// The encoder of a `transformers` checkpoint, whatever head it was saved with.
pub struct Encoder(Session);

impl Encoder {
    /// Needs only `config.json` and `model.safetensors`. int8 is balanced on the token ids `samples`.
    pub fn load(
        runtime: &Runtime,
        files: &Files,
        options: &LoadOptions,
        samples: &[Vec<u32>],
    ) -> Result<Self> {
        let architecture = architecture::encoder(&Config::read(files, CONFIG)?)?;
        let whole = Weights::open(files)?;
        // A checkpoint that was saved with no head has no prefix.
        let prefixed = Some(whole.at(architecture.prefix())).filter(|it| it.first_name().is_some());
        let weights = prefixed.unwrap_or(whole);
        let build = || {
            let mut graph = options.graph();
            let hidden = architecture.encode(&mut graph, &weights, Tokens::All)?;
            graph.output(HIDDEN_STATES, &hidden);
            Ok(graph)
        };
        let part = Part::main(architecture.dimensions().positions);
        load(runtime, options, part, build, || Ok(rows_of(samples))).map(Self)
    }

    /// For each row of token ids, the final vectors of its tokens, end to end.
    pub fn hidden_states(&mut self, rows: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let rows = rows_of(rows);
        let mut states = Vec::new();
        for pass in passes(&rows) {
            for hidden in self.0.run(pass, [HIDDEN_STATES])?.into_iter().flatten() {
                let mut values = hidden.values.into_iter();
                let split = |row: &Row| values.by_ref().take(row.len() * hidden.width).collect();
                states.extend(pass.iter().map(split));
            }
        }
        Ok(states)
    }
}

fn rows_of(ids: &[Vec<u32>]) -> Vec<Row> {
    let row = |ids: &Vec<u32>| Row {
        ids: ids.clone(),
        ..Row::default()
    };
    ids.iter().map(row).collect()
}
