//! One token's final vector from each row, in every scheme.
//!
//! `cargo xtask verify --only fidelity` runs it on the folder of `tests/reference/masked_words.py`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use gavel_engine::{Compute, Encoder, LoadOptions, Runtime, Scheme, files_in};
use serde::Deserialize;
use serde_json::{Map, json};

#[derive(Deserialize)]
struct Asked {
    checkpoint: PathBuf,
    samples: Vec<Vec<u32>>,
    rows: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    ids: Vec<u32>,
    at: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("usage: hidden FOLDER")?);
    let asked: Asked = serde_json::from_slice(&fs::read(folder.join("asked.json"))?)?;
    let (runtime, files) = (Runtime::init(&folder)?, files_in(&asked.checkpoint)?);
    let ids: Vec<_> = asked.rows.iter().map(|row| row.ids.clone()).collect();

    let mut vectors = Map::new();
    let balanced = Scheme::ALL.map(|scheme| (scheme.name(), scheme, &asked.samples[..]));
    for (name, scheme, samples) in [("int8, not balanced", Scheme::Int8, &[][..])]
        .into_iter()
        .chain(balanced)
    {
        let options = LoadOptions::from(Compute::Cpu(scheme));
        let states = Encoder::load(&runtime, &files, &options, samples)?.hidden_states(&ids)?;
        let picked = asked.rows.iter().zip(&states);
        let picked = picked.map(|(row, all)| all.chunks(all.len() / row.ids.len()).nth(row.at));
        vectors.insert(name.into(), json!(picked.collect::<Vec<_>>()));
    }
    Ok(fs::write(
        folder.join("hidden.json"),
        serde_json::to_vec(&vectors)?,
    )?)
}
