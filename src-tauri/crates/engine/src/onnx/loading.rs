//! From a graph to a session: reuses its prepared weights, or balances and prepares them.

use super::{
    input::{Input, passes},
    prepared::{Place, Prepared},
    runtime::Runtime,
    session::Session,
};
use crate::{
    error::Result,
    graph::{ENERGIES, Graph},
    model::LoadOptions,
    scheme::Scheme,
};

/// One of a model's graphs.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    /// Its prepared file's, after the scheme.
    pub name: &'static str,
    pub max_row_tokens: usize,
}

impl Part {
    pub fn main(max_row_tokens: usize) -> Self {
        Self {
            name: "weights",
            max_row_tokens,
        }
    }
}

/// `build` gives the same graph each time. `samples` is ordinary text, to balance int8 products on.
pub(crate) fn load<I: Input>(
    runtime: &Runtime,
    options: &LoadOptions,
    part: Part,
    build: impl Fn() -> Result<Graph>,
    samples: impl FnOnce() -> Result<Vec<I>>,
) -> Result<Session> {
    if let Some(accelerator) = options.placement.compute.accelerator() {
        accelerator.check(runtime)?;
    }
    let start =
        |outline, prepared| Session::new(runtime, outline, prepared, options, part.max_row_tokens);
    let graph = build()?;
    let outline = graph.outline();
    let folder = options
        .prepared_dir
        .as_ref()
        .filter(|_| outline.scheme != Scheme::Fp32);
    let kept = folder.map(|folder| folder.join(format!("{}.{}", outline.scheme, part.name)));
    if let Some(path) = kept.as_ref().filter(|path| path.exists()) {
        match Prepared::open(path, &outline) {
            Ok(prepared) => return start(outline, prepared),
            Err(cause) => tracing::info!("preparing {} again: {cause}", path.display()),
        }
    }

    let folder = folder.map_or(runtime.folder(), |folder| folder);
    let scratch = match options.streamed {
        true => Place::Streamed(folder),
        false => Place::Scratch(folder),
    };
    let mut energies = Vec::new();
    if graph.needs_balancing() {
        // Unbalanced int8 is exact enough to show which channels are large.
        let mut rough = build()?;
        rough.output_energies();
        let mut session = start(rough.outline(), Prepared::write(rough, &[], scratch)?)?;
        for pass in passes(&samples()?) {
            for output in session.run(pass, [ENERGIES])?.into_iter().flatten() {
                energies.resize(output.values.len(), 0.0);
                energies
                    .iter_mut()
                    .zip(output.values)
                    .for_each(|(sum, more)| *sum += more);
            }
        }
    }
    let place = kept.as_deref().map_or(scratch, Place::Kept);
    start(outline, Prepared::write(graph, &energies, place)?)
}
